"""The last step of both papers' finders: is the segmented picture a face, or clutter?

It searches nothing. It only judges the places that a paper's own steps have chosen.
"""

import cmath
import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from typing import Protocol, TypeVar

import cv2
import numpy as np

from recognition.arrays import Array
from recognition.faces import STANDARD_LANDMARKS, Box, Face, Square, distinct
from recognition.finders.average_face import inner_face
from recognition.network import ASSETS
from recognition.picture import Picture

MIN_ROUGH_SCORE = -9  # before alignment
MIN_WIDTH = 28  # pixels
MAX_TILT = 0.7  # radians
EXTENT, DROP = 0.84, 0.1  # forehead to chin, in sides of the aligned square
SIZE, CELLS = 40, 10
DIRECTIONS = 8
FLAT = 0.01  # an edge this weak, on a log scale, is noise
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_COMPASS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


class Segment(Protocol):
    """A place where a paper's steps say that a face may be."""

    @property
    def skin(self) -> Box: ...

    @property
    def square(self) -> Square: ...

    def aligned(self, picture: Picture) -> Square: ...


AnySegment = TypeVar("AnySegment", bound=Segment)


def edge_histograms(picture: Picture, square: Square) -> Array:
    """(CELLS, CELLS, DIRECTIONS): the edges in each cell, against those around it, so that light matters little."""
    crop = np.log(picture.cut(square.part(EXTENT, DROP * 1j), SIZE, grey=True).astype(np.float32) + 10)
    across, down = (cv2.Sobel(crop, cv2.CV_32F, *order, ksize=1) for order in ((1, 0), (0, 1)))
    # An edge counts toward the one or two directions that lie within 45 degrees of its own.
    votes = cv2.merge([across, down]) @ _COMPASS - _COMPASS[0, 1] * cv2.magnitude(across, down)[..., None]
    cells = cv2.resize(np.maximum(votes, 0), (CELLS, CELLS), interpolation=cv2.INTER_AREA)
    return np.asarray(np.sqrt(cells / (cv2.blur(cells.sum(axis=2), (3, 3)) + FLAT)[..., None]))


@dataclass(frozen=True)
class Weights:
    """A perceptron with one hidden layer, which `training.gate` fits."""

    hidden: Array  # (features, units)
    offsets: Array  # (units,)
    output: Array  # (units,)
    threshold: float

    def score(self, picture: Picture, square: Square) -> float:
        """Above zero for a face."""
        units = np.maximum(edge_histograms(picture, square).ravel() @ self.hidden + self.offsets, 0)
        return float(units @ self.output - self.threshold)


@cache
def shipped_weights() -> Weights:
    with np.load(ASSETS / "papers.npz") as saved:
        return Weights(*(saved[f"gate_{field.name}"] for field in fields(Weights)))


def _box(square: Square) -> Box:
    inner = inner_face(square)
    return Box.around(inner.centre, abs(inner.side), abs(inner.side))


def confirm(picture: Picture, segments: Iterable[AnySegment], alignments: int = 1) -> dict[Face, AnySegment]:
    """The faces among a paper's segments, likeliest first.

    Aligning is the costly step. Plain clutter is spared it, and a face gets the best of a few `alignments`.
    """
    weights = shipped_weights()
    scored = [(weights.score(picture, segment.square), segment) for segment in segments]
    faces: dict[Face, AnySegment] = {}
    for rough_score, segment in sorted(scored, key=lambda pair: -pair[0]):
        if rough_score < MIN_ROUGH_SCORE:
            break
        if sum(face.box.overlap(_box(segment.square)) >= 0.5 for face in faces) >= alignments:
            continue
        square = segment.aligned(picture)
        box, score = _box(square), weights.score(picture, square)
        is_plausible = box.width >= MIN_WIDTH and abs(cmath.phase(square.side)) < MAX_TILT
        if score > 0 and is_plausible and box.overlap(segment.skin) > 0.5:
            faces[Face(box, square.to_picture(STANDARD_LANDMARKS), 1 / (1 + math.exp(-score)))] = segment
    return {face: faces[face] for face in distinct(faces)}
