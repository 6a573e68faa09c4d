"""The photo files and faces that an import compares each folder with."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from django.utils.translation import gettext as _

from faceweb.enrolment.members import Directory
from faceweb.galleries import policy
from faceweb.people.models import Person, Photo
from faceweb.recognisers.comparing import Comparer, Described
from faceweb.recognisers.models import Description
from recognition.arrays import Array, unit

MAX_LOOKALIKES = 3


@dataclass(eq=False)
class Candidate:
    """Someone on the site or, while `person` is unsaved, someone whom this import will create."""

    person: Person
    sources: set[str] = field(default_factory=set)
    unapproved_sources: set[str] = field(default_factory=set)
    faces: dict[str, Array] = field(default_factory=dict)  # by source
    photo: int | None = None  # one to show

    @property
    def key(self) -> str:
        return f"person {self.person.pk}" if self.person.pk else f"folder {self.person.name}"

    def __str__(self) -> str:
        person = self.person
        if person.pk:
            return f"{person.name} ({person.code})"
        return _("%(name)s (new in this import)") % {"name": person.name}


class KnownFaces:
    """It holds the photos only of people whom the importer manages, and grows as the import goes on."""

    def __init__(self, directory: Directory, comparer: Comparer, by: policy.Actor) -> None:
        self._comparer = comparer
        self._candidates = {pk: Candidate(person) for pk, person in directory.people.items()}
        self._owners: defaultdict[str, set[Candidate]] = defaultdict(set)
        self._rows: dict[Candidate, int] = {}
        self._means = np.zeros((0, 0), np.float32)
        self._undescribed: set[int] = set()
        self.described: dict[str, Described] = {}  # by source
        self._load(by)

    def _load(self, by: policy.Actor) -> None:
        version = self._comparer.method.version
        # A member's own photos say nothing about who they are until staff have approved them.
        photos = Photo.objects.filter(person__in=policy.people_managed_by(by), approved=True)
        rows = Description.objects.filter(method_version=version, photo__in=photos)
        vectors = dict(rows.values_list("photo", "vector"))
        faces: defaultdict[int, dict[str, Array | None]] = defaultdict(dict)
        shown: dict[int, int] = {}
        for pk, person, source in photos.values_list("pk", "person", "source"):
            faces[person][source] = self._comparer.face(vectors.get(pk, b""))
            shown.setdefault(person, pk)
            if pk in vectors:
                self.described[source] = Described(version, bytes(vectors[pk]))
            else:
                self._undescribed.add(person)
        for person in faces.keys() & self._candidates.keys():
            self._candidates[person].photo = shown[person]
            self.add(self._candidates[person], faces[person])
        for person, source in Photo.objects.filter(approved=False).values_list("person", "source"):
            if person in self._candidates:
                self._candidates[person].unapproved_sources.add(source)

    def candidate(self, person: Person) -> Candidate:
        """With all of their faces, also those that no training has described yet."""
        candidate = self._candidates[person.pk]
        if person.pk in self._undescribed:
            self._undescribed.remove(person.pk)
            photos = Photo.objects.filter(person=person, approved=True)
            faces = self._comparer.faces_of(photos)
            self.add(candidate, {source: faces.get(pk) for pk, source in photos.values_list("pk", "source")})
        return candidate

    def add(self, candidate: Candidate, faces: dict[str, Array | None]) -> None:
        for source, face in faces.items():
            candidate.sources.add(source)
            self._owners[source].add(candidate)
            if face is not None:
                candidate.faces[source] = face
        if candidate.faces:
            mean = _mean(candidate.faces.values())
            row = self._rows.setdefault(candidate, len(self._rows))
            if row == len(self._means):
                self._means = np.resize(self._means, (2 * row + 1, len(mean)))
            self._means[row] = mean

    def with_files(self, sources: Iterable[str]) -> set[Candidate]:
        return {owner for source in sources for owner in self._owners.get(source, ())}

    def looking_like(self, faces: list[Array]) -> set[Candidate]:
        if not faces or not self._rows:
            return set()
        alike = self._comparer.double.reached_by(self._means[: len(self._rows)], _mean(faces))
        candidates = list(self._rows) if alike else []
        return {candidates[row] for row in alike[:MAX_LOOKALIKES]}


def _mean(faces: Iterable[Array]) -> Array:
    return unit(np.mean(list(faces), axis=0))
