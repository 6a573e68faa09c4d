from django.db import migrations, models

RELATED_NAMES = {"coverage": "coverage", "mark": "marks", "markchange": "changes"}


class Migration(migrations.Migration):
    dependencies = [("attendance", "0002_rename_schedule_tables"), ("schedule", "0001_initial")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                *(
                    migrations.AlterField(
                        model,
                        "meeting",
                        models.ForeignKey(
                            "schedule.Meeting", models.CASCADE, related_name=name, db_index=model != "mark"
                        ),
                    )
                    for model, name in RELATED_NAMES.items()
                ),
                *(migrations.DeleteModel(model) for model in ("meeting", "slot", "daysoff")),
            ]
        )
    ]
