"""Reads an upgraded site, before and after everything in it is judged again. It runs inside `faceweb shell`."""

import json
from datetime import timedelta

from django.db import connection
from django.test import Client, override_settings

from faceweb.accounts.models import User
from faceweb.attendance import marks
from faceweb.attendance.models import Mark, MarkChange
from faceweb.history.models import Sighting
from faceweb.privacy import retention
from faceweb.recognisers import jobs, tasks
from faceweb.recognisers.models import Job
from faceweb.schedule.models import Meeting

CAUSES = ("cancelled_by_hand", "on_day_off", "off_timetable")


def records():
    stored = Mark.objects.order_by("meeting_id", "person_id")
    meetings = Meeting.objects.all()
    return {
        "marks": list(stored.values_list("meeting", "person", "status", "source", "reason", "first_seen", "last_seen")),
        "hours": list(stored.values_list("worked", "incomplete", "left")),
        "changes": MarkChange.objects.count(),
        "phases": {meeting.pk: meeting.phase for meeting in meetings},
        "held": list(meetings.held().values_list("pk", flat=True)),
        "causes": [
            [meeting.title, *(cause for cause in CAUSES if getattr(meeting, cause))]
            for meeting in meetings
            if meeting.cancelled
        ],
    }


def judged_again():
    marks.judge_again(Meeting.objects.values_list("pk", flat=True))
    return records()


def report():
    stages = {"opened": records(), "judged again": judged_again()}
    with override_settings(KEEP_SIGHTINGS=timedelta()):
        retention.enforce()
    assert not Sighting.objects.exists()
    print(json.dumps(stages | {"without sightings": judged_again()}, default=str))


def do_a_workers_round():
    """Nobody asks for a training: the periodic sweep must notice by itself."""
    tasks.sweep()
    for gallery in list(Job.objects.filter(state=Job.State.QUEUED).values_list("gallery", flat=True)):
        jobs.train(gallery)


def sign_in():
    client = Client()
    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    print(client.session.session_key)


def tables():
    """Each table's columns, keys and indexes, without the names that Django generates."""
    found, inspect = {}, connection.introspection
    with connection.cursor() as cursor:
        for table in inspect.table_names():
            columns = inspect.get_table_description(cursor, table)
            rules = inspect.get_constraints(cursor, table).values()
            found[table] = sorted(
                [repr((each.name, each.type_code, each.display_size, each.null_ok)) for each in columns]
                + [repr([rule[key] for key in ("columns", "unique", "foreign_key", "check")]) for rule in rules]
            )
    del found["auth_group_permissions"]  # Django's own migrations give it a wider id than its model does.
    print(json.dumps(found))
