"""The timetable and its meetings move to the app `schedule`. Their tables keep their rows, and get new names."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("attendance", "0001_initial"), ("galleries", "0002_move_models_out")]

    operations = [migrations.AlterModelTable(model, f"schedule_{model}") for model in ("slot", "daysoff", "meeting")]
