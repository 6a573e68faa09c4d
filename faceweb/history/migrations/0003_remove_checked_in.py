from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("history", "0002_undoable_corrections"), ("attendance", "0005_facts_from_marks")]

    operations = [migrations.RemoveField("sighting", "checked_in")]
