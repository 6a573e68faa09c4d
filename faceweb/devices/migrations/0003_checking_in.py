from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("devices", "0002_rooms"),
        ("galleries", "0007_checking_in"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="key",
            name="only_kiosks_in_rooms",
        ),
        migrations.AlterField(
            model_name="key",
            name="scope",
            field=models.CharField(
                choices=[
                    ("identify", "Identify faces"),
                    ("read", "Identify, and read records"),
                    ("write", "Identify, read and change records"),
                    ("kiosk", "Kiosk"),
                    ("camera", "Fixed camera, with no challenge"),
                ],
                default="identify",
                max_length=10,
            ),
        ),
        migrations.AddConstraint(
            model_name="key",
            constraint=models.CheckConstraint(
                condition=models.Q(("room", None), ("scope__in", ["kiosk", "camera"]), _connector="OR"),
                name="no_programs_in_rooms",
            ),
        ),
    ]
