"""Meetings, sightings and recognitions, made as the product makes them."""

from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from faceweb.attendance import check_ins, marks, self_service
from faceweb.attendance.models import Source
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.history import recording
from faceweb.history.models import Camera
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.recognisers.recogniser import recogniser_for
from faceweb.schedule import timetable
from faceweb.schedule.models import Meeting, Slot
from recognition import methods
from recognition.images import read_photo
from recognition.picture import Picture
from tests import faces

MINUTE = timedelta(minutes=1)
MONDAY = date(2025, 3, 24)
LONDON = ZoneInfo("Europe/London")


def moment(hour, minute=0, day=MONDAY):
    return datetime.combine(day, time(hour, minute), LONDON).astimezone(UTC)


class Clock:
    """It stands still until it is set, and then meetings close as they do on a running site."""

    def __init__(self, time_machine):
        self._time_machine = time_machine
        self.set(moment(7))

    def set(self, now):
        self.now = now
        self._time_machine.move_to(now, tick=False)
        marks.follow_the_clock()
        return now


def consenting(name, *galleries):
    """A member who may be recognised. They have no photos, which take long to enrol."""
    person = Person.objects.create(name=name, code=name.lower())
    person.record_consent(ConsentState.GIVEN, "Agreed.", None, Consent.How.STAFF)
    for gallery in galleries:
        gallery.memberships.create(person=person, since=date(2020, 1, 1))
    return person


def slot(gallery, first=MONDAY, last=None, starts=time(9), ends=time(10), weekdays=(), groups=(), **more):
    times = {"first_day": first, "last_day": last or first, "starts": starts, "ends": ends}
    made = Slot(gallery=gallery, weekdays=list(weekdays), **{"title": "Lecture"} | times | more)
    timetable.save_slot(made, groups, None)
    return made


def group(gallery, name, *people):
    made = gallery.groups.create(name=name)
    memberships.set_group_members(made, [person.pk for person in people], date(2020, 1, 1), None)
    return made


@cache
def _in_view(face):
    frame = Picture.of(faces.scene(faces.head(face, 8)))
    return frame, methods.best_finder().find(frame)[0]


def see(meeting, person, minutes, face=1):
    """The meeting's staff camera names this person, or with None sees a stranger, so long after the start."""
    seen = recording.Seen(meeting.gallery_id, person and person.pk, meeting.starts + minutes * MINUTE, 0.9, meeting.pk)
    sighting = recording.record(Camera.Kind.WATCHED, "Desk", seen.with_pictures(*_in_view(face), meeting.gallery))
    if person:
        check_in(meeting, person.pk, seen.at, sighting)
    return sighting


def on_camera(meeting, person, at):
    """Like `see`, at a moment and with no thumbnail."""
    sighting = recording.record(
        Camera.Kind.WATCHED, "Desk", recording.Seen(meeting.gallery_id, person.pk, at, 0.9, meeting.pk)
    )
    check_in(meeting, person.pk, at, sighting)
    return sighting


def at_kiosk(place, person, at, tap=None):
    """They pass the challenge at the kiosk of a gallery or a room, and perhaps tap the choice with this label."""
    door = self_service.Door(Source.KIOSK, room=None if isinstance(place, Gallery) else place.pk)
    served = self_service.served(place.meetings.all(), at)
    meetings = [each for each in served if each.gallery.members_on(at.date()).filter(pk=person.pk).exists()]
    sightings = {
        gallery: recording.record(Camera.Kind.KIOSK, "Door", recording.Seen(gallery, person.pk, at))
        for gallery in {each.gallery_id for each in meetings}
    }
    outcome = self_service.arrive(door, person.pk, at, meetings, sightings)
    if tap:
        [offer] = [each for each in outcome.offers if each.label == tap]
        outcome = self_service.accept(door, person.pk, at, offer, sightings)
    return outcome


def register(meeting):
    """Each mark's status, by first name."""
    return {mark.person.name.split()[0]: mark.status for mark in meeting.marks.all()}


def phase(meeting):
    return Meeting.objects.get(pk=meeting.pk).phase


def who(gallery, face):
    recogniser = recogniser_for(Gallery.objects.get(pk=gallery.pk))
    [verdict] = recogniser.identify(read_photo(faces.photo(face)))
    return recogniser.face_json(verdict.face, verdict.person)["person"]


def check_in(meeting, person, at, sighting):
    check_ins.seen_by_staff_cameras([check_ins.Arrival(meeting, person, at, sighting)])


def cover(meeting, kiosk, since, until, *, ended):
    check_ins.cover_all([check_ins.CoveredStretch(meeting, kiosk, since, until, ended)])
