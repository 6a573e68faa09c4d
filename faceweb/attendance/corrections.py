"""“Wrong person”: giving a sighting, and the check-ins that rest on it, to someone else. It can be undone."""

import hashlib

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.attendance import evidence, marks
from faceweb.attendance.models import CheckIn, Source, Tap
from faceweb.core.errors import RefusedError
from faceweb.enrolment import learning
from faceweb.enrolment.photos import Shot, enrol_shots
from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera, Sighting, Snapshot
from faceweb.people.models import Person, Photo

CORRECTED = gettext_noop("A sighting was corrected.")
UNDONE = gettext_noop("The correction of a sighting was undone.")


@transaction.atomic
def correct(
    sighting: Sighting, person: Person | None, by: User, *, add_to_photos: bool = False, confirmed: bool = False
) -> int | None:
    """Give a sighting to another member or, with None, to nobody. Giving it back to whom the camera named undoes it.

    Returns how many marks changed, or None if the sighting was theirs already.
    """
    sighting = Sighting.objects.select_for_update().get(pk=sighting.pk)
    if person == sighting.person:
        return None
    if standing_tap(sighting):
        raise RefusedError(_("Staff named this face with a tap. Undo that first."))
    if person and not person.consents:
        refusal = _("%(name)s has not consented to face recognition. Mark them by hand in the register.")
        raise RefusedError(refusal % {"name": person.name})
    if not sighting.corrected:
        sighting.first_named = sighting.person
    sighting.corrected = person is None or person != sighting.first_named
    sighting.person = person
    _move_face(sighting, by, add_to_photos, confirmed)
    sighting.save()
    check_ins = _move_check_ins(sighting)
    touched = Q(pk__in=[each.meeting_id for each in check_ins])
    for check_in in (each for each in check_ins if not each.tied):
        touched |= Q(opens__lte=check_in.until) & (Q(ends__gt=check_in.since) | Q(closes__gt=check_in.since))
    meetings = list(sighting.gallery.meetings.filter(touched))
    # Whether someone was at one meeting decides whether a later check-in of theirs counts at the next.
    neighbours = [other for each in meetings for other in evidence.overlapping(each)]
    cause = CORRECTED if sighting.corrected else UNDONE
    return marks.judge_again([each.pk for each in meetings + neighbours], by, cause)


def standing_tap(sighting: Sighting) -> Tap | None:
    return Tap.objects.filter(check_in__sighting=sighting, undone=None).first()


def _move_face(sighting: Sighting, by: User, add_to_photos: bool, confirmed: bool) -> None:
    """A photo that an earlier correction added is not of that person after all. A stranger's face is not kept."""
    Photo.objects.filter(pk=sighting.photo_id or 0).discard()
    sighting.photo = None
    snapshots = Snapshot.objects.filter(sighting=sighting)
    if sighting.person and add_to_photos and (snapshot := snapshots.first()) and snapshot.portrait:
        shot = Shot(hashlib.sha256(snapshot.jpeg).hexdigest(), snapshot.portrait)
        sighting.photo = _add_photo(sighting.person, shot, sighting.gallery, by, confirmed)
    if sighting.person is None and not sighting.gallery.keep_unknown_faces:
        snapshots.delete()
    snapshots.update(jpeg=b"", box=[])


def _add_photo(person: Person, shot: Shot, gallery: Gallery, by: User, confirmed: bool) -> Photo | None:
    """A picture from a camera needs the consent to learning, and is deleted when that ends."""
    Person.objects.select_for_update().get(pk=person.pk)  # so that they cannot end it meanwhile
    if obstacle := learning.obstacle(person, by):
        refusal = _("Nothing was changed, because this face cannot be added to their photos. %(reason)s")
        raise RefusedError(refusal % {"reason": obstacle})
    outcome = enrol_shots(person, [(shot.source, shot)], [gallery], confirmed=confirmed)
    if outcome.lookalikes:
        refusal = _("Nothing was changed: this face looks like %(names)s. Leave the face out, or confirm it.")
        raise RefusedError(refusal % {"names": ", ".join(sorted(member.name for member in outcome.lookalikes))})
    if outcome.is_in_doubt:
        refusal = _("Nothing was changed: this face is unlike the photos of %(name)s. Leave it out, or confirm it.")
        raise RefusedError(refusal % {"name": person.name})
    Photo.objects.filter(pk__in=[photo.pk for photo in outcome.added]).update(learnt=True)
    return next(iter(outcome.added), None)


def _move_check_ins(sighting: Sighting) -> list[CheckIn]:
    """Withdraw those of the wrong person, and give the right one the same. Returns all that rest on the sighting."""
    existing = list(sighting.check_ins.order_by("pk"))
    sighting.check_ins.update(withdrawn=True)
    if sighting.person is None or sighting.check_ins.filter(person=sighting.person).update(withdrawn=False):
        return existing
    if not sighting.corrected:  # Undoing gives nobody a check-in that they never had.
        return existing
    if existing:
        originals = [each for each in existing if each.person_id == existing[0].person_id]
        new = [_copy(each, sighting.person) for each in originals]
    else:
        new = [] if sighting.camera.kind == Camera.Kind.PROGRAM else [_first_check_in(sighting, sighting.person)]
    return existing + CheckIn.objects.bulk_create(new)


def _copy(check_in: CheckIn, person: Person) -> CheckIn:
    kept = ("gallery", "since", "until", "direction", "source", "device", "room", "sighting", "meeting", "tied")
    return CheckIn(person=person, **{name: getattr(check_in, name) for name in kept})


def _first_check_in(sighting: Sighting, person: Person) -> CheckIn:
    """The camera checked nobody in, but staff now confirm whose face it is."""
    return CheckIn(
        gallery=sighting.gallery,
        person=person,
        since=sighting.at,
        until=sighting.at,
        source=Source.CAMERA,
        sighting=sighting,
        meeting=sighting.meeting,
        tied=sighting.meeting is not None,
    )
