"""Where a face is in a picture, and the standard pose that it is aligned to."""

from __future__ import annotations

import cmath
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recognition.arrays import Array

# Eyes, nose tip and mouth corners, left to right in the picture, in a square of side one.
# These are the positions that SFace was trained on; every other method borrows them.
STANDARD_LANDMARKS = (
    np.array([[38.2946, 51.6963], [73.5318, 51.5014], [56.0252, 71.7366], [41.5493, 92.3655], [70.7299, 92.2041]]) / 112
)
_STANDARD = STANDARD_LANDMARKS @ [1, 1j] - (0.5 + 0.5j)
_STANDARD_OFFSETS = _STANDARD - _STANDARD.mean()
# The least-squares square is linear in the landmarks. These take their ten coordinates to its side and its centre.
_TO_SIDE = _STANDARD_OFFSETS.conjugate() / np.vdot(_STANDARD_OFFSETS, _STANDARD_OFFSETS)
_TO_CENTRE = 1 / len(_STANDARD) - _TO_SIDE * _STANDARD.mean()
_TO_SQUARE = np.kron([_TO_CENTRE, _TO_SIDE], [1, 1j])
FEATURES_DROP = 0.12j  # from the middle of the square to the middle of eyes, nose and mouth, in sides


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def centre(self) -> complex:
        return complex(self.x + self.width / 2, self.y + self.height / 2)

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows and columns, for indexing an image."""
        left, top, right, bottom = (
            max(round(edge), 0) for edge in (self.x, self.y, self.x + self.width, self.y + self.height)
        )
        return slice(top, bottom), slice(left, right)

    @classmethod
    def around(cls, centre: complex, width: float, height: float) -> Box:
        return cls(centre.real - width / 2, centre.imag - height / 2, width, height)

    def scaled(self, factor: float) -> Box:
        return Box(self.x * factor, self.y * factor, self.width * factor, self.height * factor)

    def grown(self, factor: float) -> Box:
        return Box.around(self.centre, self.width * factor, self.height * factor)

    def __and__(self, other: Box) -> Box:
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def overlap(self, other: Box) -> float:
        """The share of the smaller box that lies inside the other."""
        return (self & other).area / max(min(self.area, other.area), 1e-9)

    def rounded(self) -> list[int]:
        return [round(self.x), round(self.y), round(self.width), round(self.height)]


@dataclass(frozen=True)
class Square:
    """A rotated square in a picture. Points are x + yj; `side` holds both the length and the tilt."""

    centre: complex
    side: complex

    @classmethod
    def of_landmarks(cls, landmarks: Array) -> Square:
        """The square in which these (5, 2) landmarks lie closest to the standard ones."""
        return cls(*(_TO_SQUARE @ landmarks.ravel()).tolist())

    def part(self, size: float, offset: complex = 0) -> Square:
        """Another square, measured in sides of this one."""
        return Square(self.centre + offset * self.side, self.side * size)

    def to_picture(self, points: Array) -> Array:
        """Map (n, 2) points of the unit square into the picture."""
        along, down = self.side.real, self.side.imag
        corner = self.centre - self.side * (0.5 + 0.5j)
        return np.asarray(points @ np.array([[along, down], [-down, along]]) + (corner.real, corner.imag))

    def from_picture(self, points: Array) -> Array:
        local = (points @ [1, 1j] - self.centre) / self.side + (0.5 + 0.5j)
        return np.column_stack([local.real, local.imag])


@dataclass(frozen=True, eq=False)
class Face:
    box: Box
    landmarks: Array  # (5, 2), in the order of STANDARD_LANDMARKS
    confidence: float = 1.0
    quarter_turns: int = 0  # clockwise; not 0 in a photo that lies on its side or is upside down

    @cached_property
    def square(self) -> Square:
        return Square.of_landmarks(self.landmarks)

    @property
    def tilt(self) -> float:
        """Radians clockwise."""
        return cmath.phase(self.square.side)

    @cached_property
    def turn(self) -> float:
        """How far the nose is to the picture's right, in eye distances.

        It is measured in the affine frame of eyes and mouth, so tilting a flat print hardly changes it.
        """
        left_eye, right_eye, nose, left_corner, right_corner = (complex(*point) for point in self.landmarks.tolist())
        between_eyes = (left_eye + right_eye) / 2
        down = ((left_corner + right_corner) / 2 - between_eyes).conjugate()
        return (down * (nose - between_eyes)).imag / ((down * (right_eye - left_eye)).imag or 1e-9)

    def moved(self, scale: float = 1, shift: complex = 0) -> Face:
        """This face in a picture that was scaled and then shifted."""
        box = self.box.scaled(scale)
        return replace(
            self,
            box=Box.around(box.centre + shift, box.width, box.height),
            landmarks=self.landmarks * scale + [shift.real, shift.imag],
        )


def distinct(faces: Iterable[Face]) -> list[Face]:
    """Of faces that cover each other, keep the most confident."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.confidence):
        if all(face.box.overlap(other.box) < 0.5 for other in kept):
            kept.append(face)
    return kept
