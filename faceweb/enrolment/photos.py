"""Enrolling photos. The pages, the admin, the commands and the API all come here."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import IO

from django.conf import settings
from django.db import transaction

from faceweb.core.errors import RefusedError
from faceweb.enrolment.suppression import ERASED_PHOTO, SuppressionList
from faceweb.galleries.models import Gallery
from faceweb.people.models import ConsentState, Person, Photo
from faceweb.people.signals import Change, announce
from faceweb.recognisers.recogniser import Member, recogniser_for
from recognition import methods
from recognition.images import UnusableImageError, check_size, read_photo
from recognition.portraits import Portrait, portrait_of

MAX_PHOTOS = 200  # for one person


@dataclass(frozen=True)
class Shot:
    source: str  # the hash of the file that the portrait was cut from
    portrait: Portrait


@dataclass
class Outcome:
    added: list[Photo] = field(default_factory=list)
    repeated: int = 0
    problems: list[tuple[str, str]] = field(default_factory=list)  # a file's name, and what is wrong with it
    lookalikes: set[Member] = field(default_factory=set)


def source_of(file: IO[bytes]) -> str:
    check_size(file.seek(0, 2))
    file.seek(0)
    return hashlib.sha256(file.read()).hexdigest()


def shoot(file: IO[bytes]) -> Shot:
    """Raises `UnusableImageError` unless the file shows one good face."""
    return Shot(source_of(file), portrait_of(read_photo(file), methods.best_finder(settings.WEIGHTS_DIR)))


@transaction.atomic
def add_shots(shots: Mapping[Person, Iterable[Shot]], *, approved: bool = True) -> list[Photo]:
    """Store portraits, each once. Nobody is enrolled without consent, even if they withdrew it a moment ago."""
    people = Person.objects.filter(pk__in=[person.pk for person in shots]).order_by("pk").select_for_update()
    consenting = set(people.filter(consent=ConsentState.GIVEN).values_list("pk", flat=True))
    photos, suppressed = [], SuppressionList()
    for person, taken in shots.items():
        if person.pk not in consenting:
            raise RefusedError(f"{person.name} has not consented to face recognition.")
        stored = set(person.photos.values_list("source", flat=True))
        new = {shot.source: shot.portrait for shot in taken if shot.source not in stored}
        suppressed.check_person(person)
        if suppressed.blocked(person, new):
            raise RefusedError(ERASED_PHOTO)
        if len(stored) + len(new) > MAX_PHOTOS:
            raise RefusedError(f"{person.name} would have more than {MAX_PHOTOS} photos. About nine are enough.")
        photos += [
            Photo(person=person, source=source, jpeg=portrait.jpeg, box=portrait.box.rounded(), approved=approved)
            for source, portrait in new.items()
        ]
    Photo.objects.bulk_create(photos, batch_size=200)
    announce({photo.person_id for photo in photos if approved}, Change.FACE_DATA)
    return photos


def lookalikes(person: Person, portraits: list[Portrait], galleries: Iterable[Gallery]) -> set[Member]:
    """The other members whom these faces would be taken for."""
    found = set()
    for recogniser in map(recogniser_for, galleries):
        for portrait in portraits if recogniser.members else []:
            vector = recogniser.pipeline.describe_known(portrait.picture, portrait.box)
            match = None if vector is None else recogniser.model.match(vector)
            if match and match.score >= recogniser.model.thresholds.photo:
                found.add(recogniser.member(match.nearest))
    return {member for member in found if member and member.pk != person.pk}


def enrol(
    person: Person, files: Iterable[IO[bytes]], *, unless_like: Iterable[Gallery] = (), approved: bool = True
) -> Outcome:
    """Enrol the usable files and list the rest. If a face is taken for someone else in `unless_like`, store nothing."""
    if not person.consents:
        raise RefusedError(f"{person.name} has not consented to face recognition.")
    outcome, shots, suppressed = Outcome(), [], SuppressionList()
    for file in files:
        try:
            shot = shoot(file)
        except UnusableImageError as error:
            outcome.problems.append((file.name, str(error)))
            continue
        if suppressed.blocked(person, [shot.source]):
            outcome.problems.append((file.name, ERASED_PHOTO))
        else:
            shots.append(shot)
    outcome.lookalikes = lookalikes(person, [shot.portrait for shot in shots], unless_like)
    if not outcome.lookalikes:
        outcome.added = add_shots({person: shots}, approved=approved)
        outcome.repeated = len(shots) - len(outcome.added)
    return outcome
