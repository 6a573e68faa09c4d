"""“Wrong person”: correcting a sighting, and the marks that rest on it."""

import hashlib

from django.db import transaction
from django.db.models import Q

from faceweb.accounts.models import User
from faceweb.attendance import marking
from faceweb.attendance.models import BY_CAMERA, Mark, Meeting, Source, Status
from faceweb.core.errors import RefusedError
from faceweb.enrolment.photos import Shot, add_shots
from faceweb.history.models import Camera, Sighting, Snapshot
from faceweb.people.models import Person

REASON = "A sighting was corrected."
SOURCES: dict[str, Source] = {Camera.Kind.KIOSK: Source.KIOSK, Camera.Kind.REMOTE: Source.REMOTE}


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
    running = sighting.gallery.meetings.running_at(sighting.at, arriving=sighting.camera.kind != Camera.Kind.WATCHED)
    marks = list(Mark.objects.filter(Q(sighting=sighting) | Q(person=sighting.person, meeting__in=running)))
    meetings = [mark.meeting for mark in marks if mark.sighting_id == sighting.pk] or list(running[:1])
    sighting.person, sighting.corrected, sighting.checked_in = person, True, False
    sighting.save()
    for mark in marks:
        _do_without(mark, sighting, by)
    if person and sighting.camera.kind != Camera.Kind.PROGRAM:
        for meeting in meetings:
            at = max(sighting.at, meeting.opens)
            marking.check_in(meeting.pk, person.pk, at, Source.CAMERA, sighting, by=by, reason=REASON)


def _do_without(mark: Mark, wrong: Sighting, by: User) -> None:
    """Judge the mark again from the person's other check-ins."""
    meeting, row = marking.locked(mark.meeting_id), Mark.objects.filter(pk=mark.pk)
    others = mark.person.sightings.filter(
        gallery=meeting.gallery_id, checked_in=True, at__range=(meeting.opens, meeting.ends)
    )
    earliest, latest = others.last(), others.first()
    if mark.first_seen and not (latest and latest.at > wrong.at):
        row.update(last_seen=latest.at if latest else mark.first_seen)
    if mark.sighting_id != wrong.pk:
        return
    row.update(sighting=None, first_seen=None, last_seen=None)
    if mark.source in BY_CAMERA and not meeting.cancelled:
        status = Status.ABSENT if meeting.state == Meeting.State.CLOSED else ""
        marking.set_marks(meeting, [mark.person_id], status, by, REASON, Source.CLOSE if status else Source.HAND)
    for other in filter(None, (earliest, latest)):
        marking.check_in(
            meeting.pk,
            mark.person_id,
            other.at,
            SOURCES.get(other.camera.kind, Source.CAMERA),
            other,
            by=by,
            reason=REASON,
        )
