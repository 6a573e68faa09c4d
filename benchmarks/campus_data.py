"""Fills a site of the first release with a campus's records, for benchmarks/campus.py.

It runs inside that release's `faceweb shell`, so it uses that release's models and tables.
"""

from datetime import time, timedelta
from importlib import import_module
from typing import Any

from django.apps import apps
from django.db import connection, transaction
from django.utils import timezone

GALLERIES, PEOPLE = 200, 5000
MEETINGS_TO_COME = 30

# Of twenty members, fourteen are present, two late, one is excused and three are absent.
MARKS = """
    INSERT INTO attendance_mark (meeting_id, person_id, status, source, reason, first_seen, last_seen)
    SELECT id, person_id,
        CASE WHEN lot < 14 THEN 'present' WHEN lot < 16 THEN 'late' WHEN lot < 17 THEN 'excused' ELSE 'absent' END,
        CASE WHEN lot < 16 THEN 'kiosk' WHEN lot < 17 THEN 'hand' ELSE 'close' END,
        '',
        CASE WHEN lot < 14 THEN starts WHEN lot < 16 THEN ends END,
        CASE WHEN lot < 16 THEN ends END
    FROM (
        SELECT meeting.id, starts, ends, person_id, (7 * person_id + 3 * meeting.id) % 20 AS lot
        FROM attendance_meeting meeting JOIN galleries_membership member ON member.gallery_id = meeting.gallery_id
        WHERE taken
    ) lots
    ORDER BY starts, id
"""
MARKS_AT_MEETINGS = "attendance_mark mark JOIN attendance_meeting meeting ON meeting.id = mark.meeting_id"
LOG = f"""
    INSERT INTO attendance_markchange (meeting_id, person_id, at, status, source, reason)
    SELECT meeting_id, person_id, COALESCE(first_seen, ends), status, source, '' FROM {MARKS_AT_MEETINGS}
"""
NEW_SIGHTING = "INSERT INTO history_sighting (id, gallery_id, camera_id, person_id, at, checked_in, corrected)"
SEEN = f"""
    {MARKS_AT_MEETINGS} JOIN history_camera camera ON camera.gallery_id = meeting.gallery_id
    WHERE first_seen IS NOT NULL
"""
ARRIVALS = f"""
    {NEW_SIGHTING} SELECT 2 * mark.id, camera.gallery_id, camera.id, person_id, first_seen, TRUE, FALSE FROM {SEEN}
"""
SECOND_SIGHTINGS = f"""
    {NEW_SIGHTING} SELECT 2 * mark.id + 1, camera.gallery_id, camera.id, person_id, last_seen, TRUE, FALSE FROM {SEEN}
    AND mark.id % 4 = 0
"""
LINKS = "UPDATE attendance_mark SET sighting_id = 2 * id WHERE first_seen IS NOT NULL"


def rows(label: str) -> Any:
    return apps.get_model(label).objects


def fill() -> None:
    """One gallery of 500 with 200 past meetings, and 199 of 100 with 46: a million marks, and as many sightings."""
    with transaction.atomic(), connection.cursor() as cursor:
        people = rows("people.Person").bulk_create(
            rows("people.Person").model(code=f"{n:05}", name=f"Person {n}", consent="given") for n in range(PEOPLE)
        )
        add_gallery("Large", people[:500], 200, time(9))
        for number in range(1, GALLERIES):
            first = 100 * number % PEOPLE
            add_gallery(f"Course {number}", people[first : first + 100], 46, time(10 + number // 50))
        for statement in (MARKS, LOG, ARRIVALS, SECOND_SIGHTINGS, LINKS):
            cursor.execute(statement)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT setval('history_sighting_id_seq', MAX(id)) FROM history_sighting")
            cursor.execute("VACUUM ANALYZE")  # as it would have done by itself, over a term
    print(f"{rows('attendance.Mark').count():,} marks and {rows('history.Sighting').count():,} sightings")


def add_gallery(name: str, members: list[Any], past_meetings: int, starts: time) -> None:
    gallery, today = rows("galleries.Gallery").create(name=name), timezone.localdate()
    first_day = today - timedelta(days=past_meetings)
    gallery.memberships.bulk_create(
        gallery.memberships.model(gallery=gallery, person=person, since=first_day) for person in members
    )
    gallery.cameras.create(kind="kiosk", name="Door")
    slot = gallery.slots.create(
        title="Lecture",
        first_day=first_day,
        last_day=today + timedelta(days=MEETINGS_TO_COME),
        weekdays=list(range(7)),
        starts=starts,
        ends=starts.replace(minute=50),
    )
    import_module("faceweb.attendance.timetable").schedule(slot)
    gallery.meetings.filter(day__lt=today).update(taken=True, state="closed")
