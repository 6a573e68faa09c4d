from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("people", "0004_learning"),
    ]

    operations = [
        migrations.AddField(
            model_name="person",
            name="last_language",
            field=models.CharField(db_default="", default="", editable=False, max_length=10),
        ),
    ]
