from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_audit_sign_in"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="last_language",
            field=models.CharField(db_default="", default="", editable=False, max_length=10),
        ),
    ]
