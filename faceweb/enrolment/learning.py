"""Keeping a face that staff have named as photos of that member, so that cameras know them in that light."""

import hashlib
from collections.abc import Collection, Sequence

import numpy as np
from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.enrolment.consent_wording import OWN_LEARNING, STAFF_LEARNING, Wording
from faceweb.enrolment.photos import Shot, add_shots, lookalikes, other_faces
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import MAX_LEARNT_PHOTOS, Consent, Person, Photo
from faceweb.recognisers.comparing import Comparer
from recognition import methods
from recognition.arrays import Array, unit
from recognition.portraits import Portrait
from recognition.quality import flaw_of

STOPPED = "No learning."
MAX_STRANGERS_AS_ALIKE = 5e-3  # A face is learnt only if no greater share of strangers would be as like the person.


def answer(person: Person, by: User, *, allowed: bool, shown: Wording | None = None) -> None:
    """Record a person's own answer, or the one that they gave to staff. `shown` is what the page said."""
    if allowed and not policy.may_allow_learning(by, person):
        raise RefusedError(
            _("%(person)s has an account, so only they can allow it, on My record.") % {"person": person}
        )
    if person.user_id == by.pk:
        how, wording = Consent.How.SELF, shown.own_learning if shown else str(OWN_LEARNING)
    else:
        how, wording = Consent.How.STAFF, shown.staff_learning if shown else str(STAFF_LEARNING)
    person.record_learning(allowed, wording if allowed else STOPPED, by, how)


def obstacle(person: Person, by: User) -> str:
    """Why no face at all may be learnt for this person, or nothing."""
    if not policy.may_teach(by, person):
        return _("Only the gallery's own staff can add photos.")
    if not person.allows_learning:
        return _("They have not allowed learning.")
    if not _room_left(person):
        return _("They have %(limit)s learnt photos already. Delete some on their page to make room.") % {
            "limit": MAX_LEARNT_PHOTOS
        }
    return ""


def checked_shots(person: Person, crops: Sequence[Portrait], gallery: Gallery, rivals: Collection[int]) -> list[Shot]:
    """The crops that are fit to learn. Raises `RefusedError` if they may show someone else, such as one of `rivals`.

    Unlike at enrolment, nobody can insist. Only original photos are compared with, so that no series of small steps
    leads from one face to another.
    """
    comparer = Comparer.of(gallery)
    shots = [
        Shot(hashlib.sha256(crop.jpeg).hexdigest(), crop, comparer.describe(crop))
        for crop in crops
        if _is_clear(crop, comparer)
    ]
    faces = [comparer.face(shot.described.vector) for shot in shots if shot.described and shot.described.vector]
    if not faces:
        raise RefusedError(_("The face is too small, dark, blurred or turned away."))
    face = unit(np.mean(np.array(faces), axis=0))
    own = _likeness(face, person.pk, comparer)
    if own is None:
        raise RefusedError(_("They have no enrolled photo to compare the face with."))
    # Photos serve all of a person's galleries, so the face must not be taken for a member of any of them.
    theirs = Gallery.objects.filter(pk__in=person.memberships.not_ended(gallery.today()).values("gallery"))
    rival_is_closer = any((_likeness(face, rival, comparer) or -1) > own for rival in set(rivals) - {person.pk})
    if rival_is_closer or lookalikes(person, shots, theirs):
        raise RefusedError(_("The face is more like another member's."))
    is_too_unlike = own < comparer.method.population.tail.exceeded(MAX_STRANGERS_AS_ALIKE)
    if is_too_unlike or other_faces(comparer, person.photos.originals(), shots):
        raise RefusedError(_("The face is unlike their enrolled photos."))
    return shots


@transaction.atomic
def keep(person: Person, shots: Sequence[Shot], by: User) -> list[Photo]:
    """No photo ever gives way to these, so that deleting them again puts all back as it was."""
    Person.objects.select_for_update().filter(pk=person.pk).first()
    if reason := obstacle(person, by):
        raise RefusedError(reason)
    return add_shots({person: shots[: _room_left(person)]}, learnt=True)


def _room_left(person: Person) -> int:
    return max(MAX_LEARNT_PHOTOS - person.photos.only_learnt().count(), 0)


def _is_clear(crop: Portrait, comparer: Comparer) -> bool:
    face = methods.load(comparer.method.name, settings.WEIGHTS_DIR).finder.locate(crop.picture, crop.box)
    return face is not None and flaw_of(crop.picture, face) is None


def _likeness(face: Array, person: int, comparer: Comparer) -> float | None:
    originals = comparer.faces_of(Photo.objects.originals().filter(person=person))
    if not originals:
        return None
    return float(comparer.double.crowds.scores(face, unit(np.mean(list(originals.values()), axis=0))))
