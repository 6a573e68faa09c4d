"""A fortnight at a school, played through the first release's own pages and functions.

This runs inside that release's `faceweb shell`, so its imports are of that release.
"""

import json
from datetime import datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import time_machine
from django.test import Client
from django.utils import timezone

from faceweb.accounts.models import Role, User
from faceweb.attendance import marking, meetings
from faceweb.attendance.models import Mark, MarkChange, Meeting
from faceweb.backoffice.merging import merge
from faceweb.enrolment import photos
from faceweb.enrolment.members import add_member
from faceweb.galleries import jobs
from faceweb.galleries.models import Gallery, Key, Pairing
from faceweb.history import recording
from faceweb.people.models import Consent, ConsentState, Person
from recognition import methods
from recognition.picture import Picture
from tests import faces

ZONE = ZoneInfo("Asia/Tokyo")
TODAY = timezone.localdate(timezone=ZONE)
MINUTE = timedelta(minutes=1)
CAMERA_KINDS = {"camera": "watched", "kiosk": "kiosk", "remote": "remote"}
FRAME = Picture.of(faces.scene(faces.head(1, 8)))
FACE = methods.best_finder().find(FRAME)[0]


def day(offset):
    return TODAY + timedelta(days=offset)


class School:
    """One gallery, and what its staff, its cameras and a program do there."""

    def __init__(self, name, clock):
        self.clock, self.gallery = clock, Gallery.objects.create(name=name, time_zone=ZONE.key, remote_check_in=True)
        self.home = f"/galleries/{self.gallery.slug}"
        self.user = User(username=f"staff of {name}")
        self.user.role = Role.STAFF
        self.user.save()
        self.gallery.staff.add(self.user)
        self.key = Key.issue(self.gallery, "Registry", "write", self.user)

    def browser(self):
        client = Client(SERVER_NAME="localhost")
        client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")
        return client

    def post(self, path, **fields):
        response = self.browser().post(path, fields)
        assert response.status_code == 302, (path, fields, response.status_code)

    def at(self, offset, hour, minute=0):
        """Move the clock, and let the scheduler catch up."""
        self.clock.move_to(datetime.combine(day(offset), time(hour, minute), ZONE).timestamp())
        meetings.close_overdue()
        return self.gallery.meetings.open_now()

    def admit(self, name):
        person = add_member(self.gallery, Person(name=name))
        person.record_consent(ConsentState.GIVEN, "Agreed.", self.user, Consent.How.STAFF)
        return person

    def line(self, title, first, last, starts="09:00", ends="10:00", address="new"):
        days = {"first_day": day(first), "last_day": day(last), "weekdays": list(range(7))}
        times = {"starts": starts, "ends": ends, "opens_early": 15, "late_after": 10}
        self.post(f"{self.home}/timetable/{address}/", title=title, **days, **times)
        return self.gallery.slots.get(title=title)

    def days_off(self, first, last):
        self.post(f"{self.home}/timetable/", reason="Holiday", first_day=day(first), last_day=day(last))

    def see(self, person, source="camera", stays=0):
        """What the live recorder writes for one visit."""
        now, meeting = timezone.now(), self.gallery.meetings.open_now(arriving=source != "camera")
        seen = recording.Seen(person and person.pk, now, 0.9, FRAME, FACE)
        sighting = recording.record(self.gallery, CAMERA_KINDS[source], source, seen)
        if person and meeting and marking.check_in(meeting.pk, person.pk, now, source, sighting):
            marking.still_there(meeting.pk, person.pk, now + stays * MINUTE)
        return sighting

    def mark(self, meeting, person, status, reason=""):
        self.post(f"/meetings/{meeting.pk}/", person=person.pk, status=status, reason=reason)

    def mark_by_api(self, meeting, person, status):
        body = {"person_id": person.code, "status": status, "reason": "From the registry"}
        program = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {self.key}"})
        return program.post(f"/api/v1{self.home}/meetings/{meeting.pk}/marks/", body, "application/json")

    def photograph(self, meeting, person):
        self.post(f"/meetings/{meeting.pk}/room/", apply="", person=person.pk)

    def excuse(self, person, first, last):
        days = {"first_day": day(first), "last_day": day(last)}
        self.post(f"{self.home}/reports/people/{person.pk}/", reason="Away", **days)

    def correct(self, sighting, person):
        self.post(f"/sightings/{sighting.pk}/", person=person.pk if person else "")

    def press(self, button, meeting):
        self.post(f"/meetings/{meeting.pk}/state/", **{button: ""})

    def take_attendance(self):
        self.post(f"{self.home}/take-attendance/")
        return self.gallery.meetings.open_now()

    def pair_kiosk(self):
        tablet = Client(SERVER_NAME="localhost")
        tablet.post("/kiosk/", {"code": Pairing.offer(self.gallery, "Door", self.user)})
        return tablet.cookies["faceweb_kiosk"].value


def every_source(school, ada, alan, grace, elodie, emmy):
    school.at(-13, 7)
    school.excuse(emmy, -13, -12)
    meeting = school.at(-13, 8, 50)
    school.see(ada, stays=3)
    school.see(alan, "kiosk")
    school.at(-13, 9, 20)
    school.see(grace, "remote")
    school.see(ada, "kiosk")
    school.photograph(meeting, elodie)
    school.at(-13, 9, 55)
    school.see(ada, stays=2)

    meeting = school.at(-12, 9, 15)
    for person in (ada, alan, grace, emmy):  # Emmy is excused, and comes anyway.
        school.see(person, stays=20)
    school.mark(meeting, ada, "present", "The bus was late")
    school.mark(meeting, alan, "absent", "Left at once")
    school.at(-12, 11)
    school.mark(meeting, grace, "excused", "Felt ill")
    assert school.mark_by_api(meeting, elodie, "late").status_code == 200


def corrections(school, ada, alan, grace, elodie, emmy):
    meeting = school.at(-11, 9)
    first, only, stranger = school.see(ada), school.see(alan), school.see(None)
    school.see(emmy)
    school.at(-11, 9, 30)
    school.see(ada, stays=5)
    school.at(-11, 12)
    school.correct(first, grace)
    school.correct(only, None)
    school.correct(stranger, elodie)
    school.mark(meeting, emmy, "")

    meeting = school.at(-10, 9)
    school.see(alan)
    school.at(-10, 9, 30)
    school.see(alan, "kiosk", stays=0)
    school.press("close", meeting)
    school.mark(meeting, ada, "")

    meeting = school.at(-9, 9)  # The only one who came is excused, so it does not count as taken.
    school.see(ada)
    school.mark(meeting, ada, "excused")


def odd_meetings(school, ada, alan):
    """Nothing happens on day -8, and day -7 is a day off."""
    meeting = school.at(-6, 9)
    school.see(ada)
    school.at(-6, 11)
    school.press("cancel", meeting)

    school.at(-6, 15)
    school.take_attendance()
    school.see(alan, stays=10)

    school.at(-5, 7)  # A mark made in advance, at a meeting that then moves to before it and is never held.
    line = school.line("Tutorial", -5, -5, "13:00", "14:00")
    school.mark(line.meetings.get(), ada, "present")
    school.line("Tutorial", -5, -5, "06:00", "06:30", line.pk)
    meeting = school.at(-5, 9)  # A camera that saw nobody
    meetings.cover(meeting.pk, None, meeting.starts, meeting.starts + MINUTE)


def comings_and_goings(school, ada, alan, grace):
    school.at(-4, 7)
    double = school.admit("A. Lovelace")
    school.gallery.memberships.get(person=alan).end()
    school.gallery.memberships.get(person=grace).end()
    school.at(-4, 9, 20)
    school.see(double)
    school.at(-3, 7)
    merge(ada, double, school.user)
    back = school.gallery.memberships.get(person=grace)
    back.until = None
    back.save()


def offline_kiosk(school, ada):
    school.at(-3, 8)
    cookie = school.pair_kiosk()
    kiosk = school.gallery.keys.get(scope="kiosk").pk
    for offset, visitor in ((-3, ada), (-2, None)):
        meeting = school.at(offset, 9)
        school.see(visitor, "kiosk")
        meetings.cover(meeting.pk, kiosk, meeting.opens, meeting.starts + 5 * MINUTE)
    return cookie


def plans(school, ada, emmy):
    school.at(-1, 7)
    line = school.line("Seminar", 2, 6, "14:00", "15:00")
    school.excuse(emmy, 2, 6)
    school.mark(line.meetings.get(day=day(2)), ada, "present", "On a field trip")
    school.press("cancel", line.meetings.get(day=day(3)))
    school.days_off(4, 4)
    school.line("Seminar", 2, 5, "14:00", "15:00", line.pk)


def write(target):
    with time_machine.travel(timezone.now() - timedelta(days=15), tick=False) as clock:
        school = School("Physics", clock)
        people = [
            school.admit(name) for name in ("Ada Lovelace", "Alan Turing", "Grace Hopper", "Élodie", "Emmy Noether")
        ]
        ada, alan, grace, _, emmy = people
        school.line("Lecture", -13, -2)
        school.days_off(-7, -7)
        every_source(school, *people)
        corrections(school, *people)
        odd_meetings(school, ada, alan)
        comings_and_goings(school, ada, alan, grace)
        kiosk = offline_kiosk(school, ada)
        plans(school, ada, emmy)
    photos.enrol(ada, [faces.photo(1, shot) for shot in range(1, 6)])
    jobs.finish(school.gallery)
    school.take_attendance()
    school.see(grace)
    credentials = {"key": school.key, "kiosk": kiosk, "session": school.browser().session.session_key}
    Path(target).write_text(json.dumps(credentials | records([school]), default=str))


def records(schools):
    fields = ("meeting", "person", "status", "source", "reason", "first_seen", "last_seen")
    return {
        "marks": list(Mark.objects.order_by("meeting_id", "person_id").values_list(*fields)),
        "changes": MarkChange.objects.count(),
        "phases": {meeting.pk: meeting.phase for meeting in Meeting.objects.all()},
        "exports": {
            path: school.browser().get(path).getvalue().decode("utf-8-sig")
            for school in schools
            for path in (f"{school.home}/marks.csv", f"{school.home}/hours.csv")
        },
    }
