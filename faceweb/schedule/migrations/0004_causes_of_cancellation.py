"""Until now a meeting was just cancelled. The cause is worked out from the timetable; with none there, it was staff."""

from typing import Any

from django.db import migrations


def _is_on_its_line(meeting: Any) -> bool:
    slot = meeting.slot
    if slot is None:
        return meeting.late_after is None  # It never had one.
    return slot.first_day <= meeting.day <= slot.last_day and meeting.day.weekday() in (slot.weekdays or range(7))


def find_causes(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    meetings, days_off = (apps.get_model("schedule", name).objects.using(alias) for name in ("Meeting", "DaysOff"))
    for meeting in meetings.filter(cancelled_by_hand=True, held=False).select_related("slot"):
        covering = days_off.filter(gallery=meeting.gallery_id, first_day__lte=meeting.day, last_day__gte=meeting.day)
        meeting.on_day_off = meeting.slot is not None and covering.exists()
        meeting.off_timetable = not _is_on_its_line(meeting)
        meeting.cancelled_by_hand = not (meeting.on_day_off or meeting.off_timetable)
        meeting.save(using=alias)
    meetings.filter(state="closed", held=True).update(confirmed=True)


class Migration(migrations.Migration):
    dependencies = [("schedule", "0003_rooms_groups_and_causes")]

    operations = [migrations.RunPython(find_causes)]
