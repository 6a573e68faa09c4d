"""The photos that wait, person by person, with what should make staff look twice."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from django.conf import settings

from faceweb.accounts.models import User
from faceweb.enrolment.photos import lookalikes, unlike_the_rest
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, Photo
from recognition import methods
from recognition.matching.model import Model

LIKE_AN_OUTSIDER = "The face looks like that of someone in another of their galleries."
TWO_FACES = "These photos and their others do not all show the same face."


@dataclass
class Waiting:
    person: Person
    photos: list[Photo]
    warnings: list[str] = field(default_factory=list)

    @property
    def photo_ids(self) -> str:
        """Approval goes by these, so it never covers a photo that came after the page was drawn."""
        return ",".join(str(photo.pk) for photo in self.photos)


def examine(people: list[Person], viewer: User) -> list[Waiting]:
    photos = defaultdict(list)
    for photo in Photo.objects.filter(person__in=people, approved=False):
        photos[photo.person_id].append(photo)
    queue = [Waiting(person, photos[person.pk]) for person in people if photos[person.pk]]
    for waiting in queue:
        waiting.warnings += _like_members(waiting, viewer)
        if unlike_the_rest(waiting.person):
            waiting.warnings.append(TWO_FACES)
    for one, other in _alike_among(queue):
        one.warnings.append(f"The face looks like that in the new photos of {other.person} ({other.person.code}).")
    return queue


def _like_members(waiting: Waiting, viewer: User) -> list[str]:
    """An approved photo counts in all of the person's galleries, but other staff's members are not named."""
    memberships = policy.current_memberships(Gallery.objects.filter(archived=None)).filter(person=waiting.person)
    galleries = Gallery.objects.filter(pk__in=memberships.values("gallery"))
    alike = lookalikes(waiting.person, [photo.portrait for photo in waiting.photos], galleries)
    known = policy.people_managed_by(viewer).filter(pk__in=[member.pk for member in alike])
    warnings = [f"The face looks like that of {person.name} ({person.code})." for person in known]
    return warnings if len(warnings) == len(alike) else [*warnings, LIKE_AN_OUTSIDER]


def _alike_among(queue: list[Waiting]) -> list[tuple[Waiting, Waiting]]:
    """No model knows these faces yet, so one face sent in under two names would otherwise pass."""
    if len(queue) < 2:
        return []
    method = methods.best_method(settings.WEIGHTS_DIR)
    pipeline = methods.load(method.name, settings.WEIGHTS_DIR)
    vectors, owners = [], []
    for position, waiting in enumerate(queue):
        for portrait in (photo.portrait for photo in waiting.photos):
            if (vector := pipeline.describe_known(portrait.picture, portrait.box)) is not None:
                vectors.append(vector)
                owners.append(str(position))
    if not vectors:
        return []
    model = Model.fit(method.population, np.array(vectors), owners, adapt=False)
    rows, scores = model.nearest_others(model.projection(np.array(vectors)), np.searchsorted(model.people, owners))
    pairs = set()
    for owner, row, score in zip(owners, rows, scores, strict=True):
        if score >= model.thresholds.photo:
            pairs |= {(int(owner), int(model.people[row])), (int(model.people[row]), int(owner))}
    return [(queue[one], queue[other]) for one, other in sorted(pairs)]
