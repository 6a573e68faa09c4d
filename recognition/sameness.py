"""Cheap ways to tell that a face is still the one that was described a moment ago."""

from functools import cached_property

import cv2
import numpy as np

from recognition.arrays import Array, Image, unit
from recognition.descriptors.network import NetworkDescriptor, crop_of
from recognition.faces import FEATURES_DROP, Face
from recognition.matching.population import Population
from recognition.picture import Picture

MIN_QUICK_SCORE = 0.75  # above any gallery's threshold for that descriptor


def thumbnail_of(frame: Picture, face: Face) -> Array:
    """A tiny aligned picture, enough to notice that a face has changed. The product of two is their correlation."""
    crop = frame.cut(face.square.part(0.7, FEATURES_DROP), 32, grey=True).astype(np.float32)
    return unit((cv2.GaussianBlur(crop, (3, 3), 0) - cv2.blur(crop, (5, 5))).ravel())


class QuickCheck:
    """Our small descriptor, standing in for a costly one. It compares a face with itself, and never with a gallery."""

    def __init__(self, population: Population) -> None:
        self._descriptor, self._projection = NetworkDescriptor(), population.projection()
        self._crowds = population.crowds(self._projection)

    def remember(self, frame: Picture, face: Face) -> "Remembered":
        return Remembered(self, crop_of(frame, face))

    def vector(self, crop: Image) -> Array:
        return self._projection(self._descriptor.describe_crop(crop))

    def score(self, first: Array, second: Array) -> float:
        return float(self._crowds.scores(first, second))


class Remembered:
    """A face as it was. Most are never compared with anything, so it is described only when it is."""

    def __init__(self, check: QuickCheck, crop: Image) -> None:
        self._check, self._crop = check, crop

    @cached_property
    def _vector(self) -> Array:
        return self._check.vector(self._crop)

    def is_same(self, frame: Picture, face: Face) -> bool:
        return self._check.score(self._vector, self._check.vector(crop_of(frame, face))) >= MIN_QUICK_SCORE
