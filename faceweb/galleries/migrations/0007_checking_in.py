from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("galleries", "0006_archived_periods"),
    ]

    operations = [
        migrations.AddField(
            model_name="gallery",
            name="faceless_check_in",
            field=models.BooleanField(
                default=False,
                help_text="By PIN, badge, or the code on the screen alone. It helps those whom the camera misses, but a PIN can be passed to a friend. Members who have declined, or have no photos, always may.",
                verbose_name="let everyone check in without their face",
            ),
        ),
    ]
