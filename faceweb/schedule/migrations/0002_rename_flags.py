from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("schedule", "0001_initial"), ("attendance", "0003_use_schedule")]

    operations = [
        migrations.RenameField("meeting", "taken", "held"),
        migrations.RenameField("meeting", "cancelled", "cancelled_by_hand"),
    ]
