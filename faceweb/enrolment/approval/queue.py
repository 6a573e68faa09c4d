"""The photos that wait, person by person, with what should make staff look twice."""

from dataclasses import dataclass, field

import numpy as np
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.enrolment.photos import Shot, lookalikes, unlike_the_rest
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, Photo
from faceweb.recognisers.comparing import Comparer
from recognition.matching.model import Model
from recognition.methods import Method


@dataclass
class Waiting:
    person: Person
    photos: list[Photo] = field(default_factory=list)
    shots: list[Shot] = field(default_factory=list)  # the same, with their stored vectors
    warnings: list[str] = field(default_factory=list)

    @property
    def photo_ids(self) -> str:
        """Approval goes by these, so it never covers a photo that came after the page was drawn."""
        return ",".join(str(photo.pk) for photo in self.photos)


def examine(people: list[Person], viewer: User) -> list[Waiting]:
    comparer, unapproved = Comparer.of(None), Photo.objects.filter(person__in=people, approved=False)
    by_person = {person.pk: Waiting(person) for person in people}
    photos, described = list(unapproved), comparer.descriptions_of(unapproved)
    for photo in photos:
        by_person[photo.person_id].photos.append(photo)
        by_person[photo.person_id].shots.append(Shot(photo.source, photo.portrait, described.get(photo.pk)))
    queue = [waiting for waiting in by_person.values() if waiting.photos]
    for waiting in queue:
        waiting.warnings += _like_members(waiting, viewer)
        if unlike_the_rest(waiting.person):
            waiting.warnings.append(_("These photos and their others do not all show the same face."))
    for one, other in _alike_among(queue, comparer.method):
        one.warnings.append(
            _("The face looks like that in the new photos of %(name)s (%(id)s).")
            % {"name": other.person.name, "id": other.person.code}
        )
    return queue


def _like_members(waiting: Waiting, viewer: User) -> list[str]:
    """An approved photo counts in all of the person's galleries, but other staff's members are not named."""
    memberships = policy.current_memberships(Gallery.objects.filter(archived=None)).filter(person=waiting.person)
    galleries = Gallery.objects.filter(pk__in=memberships.values("gallery"))
    alike = lookalikes(waiting.person, waiting.shots, galleries)
    known = policy.people_managed_by(viewer).filter(pk__in=[member.pk for member in alike])
    warnings = [
        _("The face looks like that of %(name)s (%(id)s).") % {"name": person.name, "id": person.code}
        for person in known
    ]
    if len(warnings) < len(alike):
        warnings.append(_("The face looks like that of someone in another of their galleries."))
    return warnings


def _alike_among(queue: list[Waiting], method: Method) -> list[tuple[Waiting, Waiting]]:
    """No model knows these faces yet, so one face sent in under two names would otherwise pass."""
    if len(queue) < 2:
        return []
    vectors, owners = [], []
    for position, waiting in enumerate(queue):
        for shot in waiting.shots:
            if shot.described and (vector := shot.described.array) is not None:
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
