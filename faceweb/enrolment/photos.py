"""Enrolling photos. The pages, the admin, the commands and the API all come here."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import IO

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.core import wording
from faceweb.core.errors import RefusedError
from faceweb.enrolment.suppression import ERASED_PHOTO, SuppressionList
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, Photo, PhotoQuerySet
from faceweb.people.signals import Change, announce
from faceweb.recognisers.comparing import Comparer, Described
from faceweb.recognisers.models import Description
from faceweb.recognisers.recogniser import Member, recogniser_for
from recognition import methods
from recognition.images import UnusableImageError, check_size, read_photo
from recognition.matching.identity import odd_ones
from recognition.portraits import Portrait, portrait_of

MAX_PHOTOS = 200  # for one person


@dataclass(frozen=True)
class Shot:
    source: str  # the hash of the file that the portrait was cut from
    portrait: Portrait
    described: Described | None = None  # kept with the photo, so that training need not describe it again


@dataclass
class Outcome:
    added: list[Photo] = field(default_factory=list)
    repeated: int = 0
    problems: list[tuple[str, str]] = field(default_factory=list)  # a file's name, and what is wrong with it
    lookalikes: set[Member] = field(default_factory=set)
    other_faces: list[str] = field(default_factory=list)  # the files that seem to show someone else

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.lookalikes or self.other_faces)


def no_consent(person: Person) -> RefusedError:
    return RefusedError(_("%(name)s has not consented to face recognition.") % {"name": person.name})


def too_many_photos(person: Person) -> RefusedError:
    return RefusedError(
        _("%(name)s would have more than %(limit)s photos. About nine are enough.")
        % {"name": person.name, "limit": MAX_PHOTOS}
    )


def there_already(count: int) -> str:
    return ngettext("%(count)d was there already.", "%(count)d were there already.", count) % {"count": count}


def source_of(file: IO[bytes]) -> str:
    check_size(file.seek(0, 2))
    file.seek(0)
    return hashlib.sha256(file.read()).hexdigest()


def shoot(file: IO[bytes]) -> Shot:
    """Raises `UnusableImageError` unless the file shows one good face."""
    return Shot(source_of(file), portrait_of(read_photo(file, colour=True), methods.best_finder(settings.WEIGHTS_DIR)))


@transaction.atomic
def add_shots(shots: Mapping[Person, Iterable[Shot]], *, approved: bool = True, learnt: bool = False) -> list[Photo]:
    """Store portraits, each once. Nobody is enrolled without consent, even if they withdrew it a moment ago."""
    consenting = Person.objects.filter(pk__in=[person.pk for person in shots]).consenting_ids_locked()
    photos, vectors, suppressed = [], {}, SuppressionList()
    for person, taken in shots.items():
        if person.pk not in consenting:
            raise no_consent(person)
        stored = set(person.photos.values_list("source", flat=True))
        new = {shot.source: shot for shot in taken if shot.source not in stored}
        suppressed.check_person(person)
        if suppressed.blocked(person, new):
            raise RefusedError(str(ERASED_PHOTO))
        if len(stored) + len(new) > MAX_PHOTOS:
            raise too_many_photos(person)
        for source, shot in new.items():
            jpeg, box = shot.portrait.jpeg, shot.portrait.box.rounded()
            photos.append(Photo(person=person, source=source, jpeg=jpeg, box=box, approved=approved, learnt=learnt))
            if shot.described:
                vectors[source] = vars(shot.described)
    Photo.objects.bulk_create(photos, batch_size=200)
    descriptions = [Description(photo=photo, **vectors[photo.source]) for photo in photos if photo.source in vectors]
    Description.objects.bulk_create(descriptions, batch_size=200)
    announce({photo.person_id for photo in photos if approved}, Change.FACE_DATA)
    return photos


def lookalikes(person: Person, shots: list[Shot], galleries: Iterable[Gallery]) -> set[Member]:
    """The other members whom these faces would be taken for. No face is described twice by one method."""
    found = set()
    known = {(shot.source, shot.described.method_version): shot.described for shot in shots if shot.described}
    for recogniser in map(recogniser_for, galleries):
        for shot in shots if recogniser.members else []:
            key = shot.source, recogniser.method.version
            if key not in known:
                known[key] = Comparer(recogniser.method).describe(shot.portrait)
            vector = known[key].array
            match = None if vector is None else recogniser.model.match(vector)
            if match and match.score >= recogniser.model.thresholds.photo:
                found.add(recogniser.member(match.nearest))
    return {member for member in found if member and member.pk != person.pk}


def unlike_the_rest(person: Person) -> list[int]:
    """Which of the photos that await approval show another face than the person's approved ones, or than each other."""
    comparer = Comparer.of(None)
    known, waiting = (comparer.faces_of(person.photos.filter(approved=state)) for state in (True, False))
    odd = odd_ones(list(known.values()), list(waiting.values()), comparer.same_face)
    return [list(waiting)[index] for index in odd]


def enrol_shots(
    person: Person,
    shots: list[tuple[str, Shot]],
    galleries: list[Gallery],
    *,
    confirmed: bool = False,
    approved: bool = True,
) -> Outcome:
    """Store nothing, unless staff have `confirmed` it, if a face is like another member's or unlike the person's own.

    Each shot comes with a name, by which the outcome refers to it.
    """
    comparer = Comparer.of(galleries[0] if galleries else None)
    stored = set(person.photos.values_list("source", flat=True))
    names = {shot.source: name for name, shot in shots}
    new = [replace(shot, described=comparer.describe(shot.portrait)) for _, shot in shots if shot.source not in stored]
    outcome = Outcome()
    if new and not confirmed:
        outcome.lookalikes = lookalikes(person, new, galleries)
        # A member's photos that await approval must agree with each other, but they do not bind staff.
        known = person.photos.filter(approved=True) if approved else person.photos.all()
        outcome.other_faces = [names[source] for source in other_faces(comparer, known, new)]
    if not outcome.is_in_doubt:
        outcome.added = add_shots({person: new}, approved=approved)
        outcome.repeated = len(shots) - len(outcome.added)
    return outcome


def other_faces(comparer: Comparer, known: PhotoQuerySet, shots: list[Shot]) -> list[str]:
    """The sources of the shots that show another face than the known photos."""
    faces = {shot.source: comparer.face(shot.described.vector) for shot in shots if shot.described}
    seen = {source: face for source, face in faces.items() if face is not None}
    odd = odd_ones(list(comparer.faces_of(known).values()), list(seen.values()), comparer.same_face)
    return [list(seen)[index] for index in odd]


def enrol(
    person: Person,
    files: Iterable[IO[bytes]],
    *,
    unless_like: Iterable[Gallery] = (),
    approved: bool = True,
    confirmed: bool | None = None,
) -> Outcome:
    """Enrol the usable files and list the rest. If a face is in doubt, as in `enrol_shots`, store nothing.

    Where `confirmed` is left out, giving no galleries stands for it. A member cannot confirm their own photos.
    """
    if not person.consents:
        raise no_consent(person)
    problems, shots, suppressed = [], [], SuppressionList()
    for file in files:
        try:
            shot = shoot(file)
        except UnusableImageError as error:
            problems.append((file.name, wording.of_error(error)))
            continue
        if suppressed.blocked(person, [shot.source]):
            problems.append((file.name, str(ERASED_PHOTO)))
        else:
            shots.append((file.name, shot))
    if len(shots) > MAX_PHOTOS:
        raise too_many_photos(person)
    galleries = list(unless_like)
    confirmed = not galleries if confirmed is None else confirmed
    outcome = enrol_shots(person, shots, galleries, confirmed=confirmed and approved, approved=approved)
    return replace(outcome, problems=problems)
