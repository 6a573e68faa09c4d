"""Reads an upgraded site, before and after everything in it is judged again. It runs inside `faceweb shell`."""

import json
from datetime import timedelta

from django.test import Client, override_settings

from faceweb.accounts.models import User
from faceweb.attendance import marks
from faceweb.attendance.models import Mark, MarkChange
from faceweb.history.models import Sighting
from faceweb.privacy import retention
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


def sign_in():
    client = Client()
    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    print(client.session.session_key)
