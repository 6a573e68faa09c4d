"""Marks used to be written directly. This records, for each, the facts from which it is judged to be the same again.

No row passes through Python, since there may be millions.
"""

from datetime import timedelta
from typing import Any

from django.db import migrations
from django.db.models import Exists, F, OuterRef, Subquery

MARKS = "attendance_mark mark JOIN schedule_meeting meeting ON meeting.id = mark.meeting_id"
CANCELLED = "(meeting.cancelled_by_hand OR meeting.on_day_off OR meeting.off_timetable)"
BY_CAMERA = "mark.source IN ('camera', 'kiosk', 'remote')"
NEW_CHECK_IN = """
    INSERT INTO attendance_checkin
        (gallery_id, meeting_id, person_id, since, until, source, reason, sighting_id, direction, tied, withdrawn)
"""
NEW_DECISION = """
    INSERT INTO attendance_decision (meeting_id, person_id, status, source, reason, at, by_id, withdrawn)
"""

FIRST_CHECK_INS = f"""
    {NEW_CHECK_IN}
    SELECT meeting.gallery_id, meeting.id, mark.person_id, mark.first_seen, mark.last_seen,
        CASE WHEN {BY_CAMERA} THEN mark.source ELSE 'camera' END,
        CASE WHEN {BY_CAMERA} THEN mark.reason ELSE '' END,
        mark.sighting_id, '', TRUE, FALSE
    FROM {MARKS}
    WHERE mark.first_seen IS NOT NULL
"""

# So that “Wrong person” on the first sighting falls back on the next, as it did. CROSS JOIN fixes SQLite's order.
LATER_CHECK_INS = f"""
    {NEW_CHECK_IN}
    SELECT meeting.gallery_id, meeting.id, mark.person_id, sighting.at, mark.last_seen,
        CASE WHEN camera.kind IN ('kiosk', 'remote') THEN camera.kind ELSE 'camera' END,
        '', sighting.id, '', TRUE, FALSE
    FROM attendance_mark mark
        CROSS JOIN history_sighting sighting CROSS JOIN schedule_meeting meeting CROSS JOIN history_camera camera
    WHERE sighting.person_id = mark.person_id AND sighting.at > mark.first_seen AND sighting.at <= mark.last_seen
        AND meeting.id = mark.meeting_id AND camera.id = sighting.camera_id
        AND sighting.gallery_id = meeting.gallery_id AND sighting.checked_in
        AND sighting.id <> COALESCE(mark.sighting_id, 0)
"""

ONLY_THE_LATEST_LASTS = """
    UPDATE attendance_checkin SET until = since
    WHERE until > since AND EXISTS (
        SELECT 1 FROM attendance_checkin later
        WHERE later.meeting_id = attendance_checkin.meeting_id AND later.person_id = attendance_checkin.person_id
            AND later.since > attendance_checkin.since
    )
"""

FOLLOWS_FROM_CHECK_IN = f"""
    {BY_CAMERA} AND mark.first_seen IS NOT NULL
    AND mark.status = CASE WHEN mark.first_seen > meeting.late_after THEN 'late' ELSE 'present' END
"""
FOLLOWS_FROM_THE_CLOSE = f"""
    mark.source = 'close' AND mark.status = 'absent' AND mark.reason = '' AND meeting.confirmed AND NOT {CANCELLED}
    AND EXISTS (
        SELECT 1 FROM galleries_membership member
        WHERE member.gallery_id = meeting.gallery_id AND member.person_id = mark.person_id
            AND member.since <= meeting.day AND COALESCE(member.until, meeting.day) >= meeting.day
    )
"""
# Someone who was excused and came anyway stayed excused, so that must not read as an excuse in advance.
DECISIONS = f"""
    {NEW_DECISION}
    SELECT meeting.id, mark.person_id, mark.status, mark.source, mark.reason,
        CASE WHEN entry.at IS NULL OR (mark.first_seen IS NOT NULL AND entry.at < meeting.starts)
            THEN meeting.starts ELSE entry.at END,
        entry.by_id, FALSE
    FROM {MARKS}
        LEFT JOIN attendance_markchange entry ON entry.id = (
            SELECT MAX(latest.id) FROM attendance_markchange latest
            WHERE latest.meeting_id = mark.meeting_id AND latest.person_id = mark.person_id
        )
    WHERE NOT ({FOLLOWS_FROM_CHECK_IN}) AND NOT ({FOLLOWS_FROM_THE_CLOSE})
"""

# A member with no mark in a closed register was cleared, or joined afterwards. They must not turn absent now.
CLEARED = f"""
    {NEW_DECISION}
    SELECT meeting.id, member.person_id, '', 'hand', '', meeting.ends, NULL, FALSE
    FROM schedule_meeting meeting JOIN galleries_membership member ON member.gallery_id = meeting.gallery_id
    WHERE meeting.confirmed
        AND member.since <= meeting.day AND COALESCE(member.until, meeting.day) >= meeting.day
        AND NOT EXISTS (
            SELECT 1 FROM attendance_mark mark WHERE mark.meeting_id = meeting.id AND mark.person_id = member.person_id
        )
"""


def settle_what_was_held(apps: Any, alias: str) -> None:
    """A meeting was “taken” if a camera ran. Now it is held if someone was seen, or was marked after it opened."""
    meetings = apps.get_model("schedule", "Meeting").objects.using(alias)
    check_ins = apps.get_model("attendance", "CheckIn").objects.using(alias)
    decisions = apps.get_model("attendance", "Decision").objects.using(alias).exclude(status="excused")

    # Date staff's marks so that they say the same of their meeting as they did, though it has moved since.
    opens = Subquery(meetings.filter(pk=OuterRef("meeting")).values("opens"))
    decisions.filter(meeting__held=False, at__gte=opens).update(at=opens - timedelta(seconds=1))
    decisions.filter(meeting__held=True, meeting__confirmed=False, at__lt=opens).update(at=opens)

    was_seen = Exists(check_ins.filter(meeting=OuterRef("pk")))
    was_marked = Exists(decisions.filter(meeting=OuterRef("pk")))
    meetings.filter(was_seen, held=False, state="closed").update(confirmed=True)
    meetings.filter(was_seen, held=False).update(held=True)
    meetings.filter(~was_seen, ~was_marked, confirmed=False).update(held=False)
    meetings.filter(held=False, state="to confirm").update(state="closed")


def record_facts(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    seen = apps.get_model("attendance", "Mark").objects.using(alias).filter(first_seen__isnull=False)
    seen.exclude(last_seen__gte=F("first_seen")).update(last_seen=F("first_seen"))
    seen.exclude(status="absent").update(worked=F("last_seen") - F("first_seen"))
    for statement in (FIRST_CHECK_INS, LATER_CHECK_INS, ONLY_THE_LATEST_LASTS, DECISIONS):
        schema_editor.execute(statement)
    settle_what_was_held(apps, alias)
    schema_editor.execute(CLEARED)
    # Whom the camera had first named was not kept, so these corrections offer no undo.
    apps.get_model("history", "Sighting").objects.using(alias).filter(corrected=True).update(first_named=F("person"))


class Migration(migrations.Migration):
    dependencies = [
        ("attendance", "0004_facts"),
        ("schedule", "0004_causes_of_cancellation"),
        ("history", "0002_undoable_corrections"),
    ]

    operations = [migrations.RunPython(record_facts)]
