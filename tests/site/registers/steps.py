"""What staff do on the pages."""

from datetime import time, timedelta

from django.test import Client

from faceweb.devices.models import Key
from faceweb.schedule.models import Meeting
from tests.site.records import (
    MONDAY,
    slot,
)

DAY = timedelta(days=1)
TUESDAY, WEDNESDAY = MONDAY + DAY, MONDAY + 2 * DAY
PHYSICS = "/galleries/physics/"


def meeting_at(gallery, starts, ends, day=MONDAY, **more):
    return slot(gallery, day, starts=time(starts), ends=time(ends), **more).meetings.get()


def press(staff, meeting, button):
    return staff.post(f"/meetings/{meeting.pk}/state/", {button: ""})


def set_mark(staff, meeting, person, status):
    staff.post(meeting.get_absolute_url(), {"person": person.pk, "status": status})


def excuse(staff, person, first, last):
    staff.post(f"{PHYSICS}reports/people/{person.pk}/", {"first_day": first, "last_day": last, "reason": "Ill"})


def save_line(staff, line=None, **changes):
    fields = {"title": "Lecture", "starts": "09:00", "ends": "10:00", "opens_early": 15, "late_after": 10}
    days = {"weekdays": [0, 1, 2], "first_day": MONDAY, "last_day": WEDNESDAY}
    return staff.post(f"{PHYSICS}timetable/{line.pk if line else 'new'}/", fields | days | changes, follow=True)


def camera_meeting(response):
    """The meeting whose camera a button led to."""
    assert response.url.endswith("/camera/")
    return Meeting.objects.get(pk=response.url.split("/")[2])


def api_marks(gallery, meeting, **body):
    client = Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Program', 'write', None)}"})
    return client.post(f"/api/v1{PHYSICS}meetings/{meeting.pk}/marks/", body, "application/json")


def hours_at(meeting, person):
    mark = meeting.marks.get(person=person)
    return "incomplete" if mark.incomplete else mark.hours
