"""Meetings, sightings and recognitions, made as the product makes them."""

from datetime import date, time, timedelta

from faceweb.attendance import marking, timetable
from faceweb.attendance.models import Source
from faceweb.galleries.models import Gallery
from faceweb.history import recording
from faceweb.history.models import Camera
from faceweb.recognisers.recogniser import recogniser_for
from recognition import methods
from recognition.images import read_photo
from recognition.picture import Picture
from tests import faces

MINUTE = timedelta(minutes=1)


def slot(gallery, first=date(2025, 3, 24), last=None, starts=time(9), ends=time(10), weekdays=()):
    made = gallery.slots.create(
        title="Lecture", first_day=first, last_day=last or first, starts=starts, ends=ends, weekdays=list(weekdays)
    )
    timetable.schedule(made)
    return made


def see(meeting, person, minutes, face=1):
    frame = Picture.of(faces.scene(faces.head(face, 8)))
    seen = recording.Seen(
        person and person.pk, meeting.starts + minutes * MINUTE, 0.9, frame, methods.best_finder().find(frame)[0]
    )
    sighting = recording.record(meeting.gallery, Camera.Kind.WATCHED, "Desk", seen)
    if person:
        marking.check_in(meeting.pk, person.pk, seen.at, Source.CAMERA, sighting)
    return sighting


def who(gallery, face):
    recogniser = recogniser_for(Gallery.objects.get(pk=gallery.pk))
    [verdict] = recogniser.identify(read_photo(faces.photo(face)))
    return recogniser.face_json(verdict.face, verdict.person)["person"]
