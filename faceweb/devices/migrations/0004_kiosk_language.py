from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("devices", "0003_checking_in"),
    ]

    operations = [
        migrations.AddField(
            model_name="key",
            name="chosen_language",
            field=models.CharField(db_default="", default="", editable=False, max_length=10),
        ),
    ]
