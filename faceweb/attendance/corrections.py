"""“Wrong person”: correcting a sighting, and the marks that rest on it."""

import hashlib

from django.db import transaction

from faceweb.accounts.models import User
from faceweb.attendance import marking
from faceweb.attendance.models import BY_CAMERA, Mark, Meeting, Source, Status
from faceweb.enrolment.photos import Shot, add_shots
from faceweb.history.models import Camera, Sighting, Snapshot
from faceweb.people.models import Person
from faceweb.web import RefusedError

REASON = "A sighting was corrected."


@transaction.atomic
def correct(sighting: Sighting, person: Person | None, by: User, *, add_to_photos: bool = False) -> None:
    """Give a sighting to another member or, with None, to nobody."""
    if person == sighting.person:
        return
    if person and not person.consents:
        raise RefusedError(f"{person.name} has not consented to face recognition. Mark them by hand in the register.")
    snapshot = Snapshot.objects.filter(sighting=sighting).first()
    if person and add_to_photos and snapshot and snapshot.portrait:
        add_shots({person: [Shot(hashlib.sha256(snapshot.jpeg).hexdigest(), snapshot.portrait)]})
    if person is None and not sighting.gallery.keep_unknown_faces:
        Snapshot.objects.filter(sighting=sighting).delete()
    Snapshot.objects.filter(sighting=sighting).update(jpeg=b"", box=[])
    marks = list(sighting.marks.all())
    sighting.person, sighting.corrected = person, True
    sighting.save()
    for mark in marks:
        _unmark(mark, by)
    meetings = [mark.meeting for mark in marks]
    if not meetings and sighting.camera.kind != Camera.Kind.PROGRAM:
        meetings = list(sighting.gallery.meetings.running_at(sighting.at)[:1])
    if person:
        for meeting in meetings:
            at = max(sighting.at, meeting.opens)
            marking.check_in(meeting.pk, person.pk, at, Source.CAMERA, sighting, by=by, reason=REASON)


def _unmark(mark: Mark, by: User) -> None:
    """Fall back on the person's next sighting by a watched camera, if there is one."""
    meeting = marking.locked(mark.meeting_id)
    Mark.objects.filter(pk=mark.pk).update(sighting=None, first_seen=None, last_seen=None)
    if mark.source in BY_CAMERA and not meeting.cancelled:
        status = Status.ABSENT if meeting.state == Meeting.State.CLOSED else ""
        marking.set_marks(meeting, [mark.person_id], status, by, REASON, Source.CLOSE if status else Source.HAND)
    others = mark.person.sightings.filter(
        gallery=meeting.gallery_id, camera__kind=Camera.Kind.WATCHED, at__gte=meeting.opens, at__lt=meeting.ends
    )
    for other in filter(None, [others.last(), others.first()]):
        marking.check_in(meeting.pk, mark.person_id, other.at, Source.CAMERA, other, by=by, reason=REASON)
