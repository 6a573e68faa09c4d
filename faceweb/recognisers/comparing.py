"""Comparing enrolled photos with each other, before any model is trained on them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
from django.conf import settings
from django.db import transaction

from faceweb.galleries.models import Gallery
from faceweb.people.models import Photo, PhotoQuerySet
from faceweb.recognisers.models import Description
from recognition import methods
from recognition.arrays import Array
from recognition.matching.crowding import Crowds
from recognition.matching.identity import DOUBLE_CHANCE, MIN_SAME_FACE, Limit
from recognition.matching.projection import Projection
from recognition.methods import Method
from recognition.portraits import Portrait

VECTOR_TYPE = "<f4"  # as vectors are stored


def to_bytes(vector: Array | None) -> bytes:
    return b"" if vector is None else vector.astype(VECTOR_TYPE).tobytes()


@dataclass(frozen=True)
class Described:
    """A portrait's vector, as `Description` stores it. It is empty if the method could not make out the face."""

    method_version: str
    vector: bytes

    @property
    def array(self) -> Array | None:
        return np.frombuffer(self.vector, VECTOR_TYPE) if self.vector else None


@dataclass(frozen=True)
class Comparer:
    method: Method

    @classmethod
    def of(cls, gallery: Gallery | None) -> Comparer:
        """The gallery's own method, whose vectors its training can then use. A paper's method is too weak for this."""
        wanted = gallery and gallery.wanted_method
        if wanted and not wanted.from_paper and wanted.is_available(settings.WEIGHTS_DIR):
            return cls(wanted)
        return cls(methods.best_method(settings.WEIGHTS_DIR))

    @property
    def same_face(self) -> Limit:
        """Photos under one name that score less than this show two people."""
        return Limit(MIN_SAME_FACE[self.method.name], _crowds(self.method.name).lenient)

    @property
    def double(self) -> Limit:
        """Two people whose mean faces score this much are one person, or twins."""
        return Limit(self.method.population.tail.exceeded(DOUBLE_CHANCE), _crowds(self.method.name))

    def describe(self, portrait: Portrait) -> Described:
        vector = methods.load(self.method.name, settings.WEIGHTS_DIR).describe_known(portrait.picture, portrait.box)
        return Described(self.method.version, to_bytes(vector))

    def face(self, vector: bytes | memoryview) -> Array | None:
        """A unit vector to compare by."""
        return _projection(self.method.name)(np.frombuffer(vector, VECTOR_TYPE)) if vector else None

    def descriptions_of(self, photos: PhotoQuerySet) -> dict[int, Described]:
        """By photo. Those that no training has described yet are described now."""
        version = self.method.version
        for pk in list(photos.exclude(descriptions__method_version=version).values_list("pk", flat=True)):
            if photo := Photo.objects.filter(pk=pk).first():
                _store(pk, self.describe(photo.portrait))
        rows = Description.objects.filter(method_version=version, photo__in=photos).order_by("photo")
        return {photo: Described(version, bytes(vector)) for photo, vector in rows.values_list("photo", "vector")}

    def faces_of(self, photos: PhotoQuerySet) -> dict[int, Array]:
        faces = {photo: self.face(each.vector) for photo, each in self.descriptions_of(photos).items()}
        return {photo: face for photo, face in faces.items() if face is not None}


@cache
def _projection(method: str) -> Projection:
    return methods.METHODS[method].population.projection()


@cache
def _crowds(method: str) -> Crowds:
    return methods.METHODS[method].population.crowds(_projection(method))


@transaction.atomic
def _store(photo: int, described: Described) -> None:
    if Photo.objects.filter(pk=photo).locked_ids():
        Description.objects.bulk_create([Description(photo_id=photo, **vars(described))], ignore_conflicts=True)
