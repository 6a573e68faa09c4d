"""Telling a head from a picture of one: only a head has a nose that stands out when it turns."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import FEATURES_DROP, Face
from recognition.fitting import fit_onto
from recognition.picture import Picture

Direction = Literal["left", "right"]  # the person's own, in a picture that is not mirrored

MIN_SWING = 0.2  # eye distances
MIN_TURN = 0.1  # from facing the camera, toward the side that was asked for
SMOOTHING = 5  # frames; a median, so that a bad fit or two prove nothing
FLAT = 0.84  # the correlation at which two views count as one picture, seen from two sides
SIZE, MARGIN = 64, 14
MAX_FOLD_OFFSET = 8  # pixels from the middle of the crop

# Points as weights of the five landmarks. A half has an eye, the nose, a mouth corner and two points of the midline.
_ALL_POINTS = np.eye(5)
_MIDLINE = np.array([[0.5, 0.5, 0, 0, 0], [0, 0, 0, 0.5, 0.5]])
_LEFT_POINTS = np.vstack([_ALL_POINTS[[0, 2, 3]], _MIDLINE])
_RIGHT_POINTS = np.vstack([_ALL_POINTS[[1, 2, 4]], _MIDLINE])
_SIGNS: dict[Direction, int] = {"left": 1, "right": -1}


@dataclass(frozen=True)
class View:
    turn: float
    crop: Image
    landmarks: Array  # in the crop

    @classmethod
    def of(cls, picture: Picture, face: Face) -> "View":
        square = face.square.part(1.1, FEATURES_DROP)
        return cls(face.turn, picture.cut(square, SIZE, grey=True), square.from_picture(face.landmarks) * SIZE)

    @cached_property
    def details(self) -> list[Array]:
        """The crop without its shading: coarse, then fine."""
        return [_detail(self.crop, blur) for blur in (2.0, 0.8)]


def flatness(first: View, second: View) -> float:
    """How well one view of the inner face maps onto the other as a plane would. A head's nose and cheeks do not."""
    return _fit_of_part(first, second, slice(MARGIN, SIZE - MARGIN), _ALL_POINTS)


def flatness_of_a_half(first: View, second: View) -> float:
    """The same for the left or the right half alone, whichever fits better. Half of a folded print is still a plane."""
    fold = int(np.clip(round(first.landmarks[2, 0]), SIZE // 2 - MAX_FOLD_OFFSET, SIZE // 2 + MAX_FOLD_OFFSET))
    halves = ((slice(MARGIN, fold), _LEFT_POINTS), (slice(fold, SIZE - MARGIN), _RIGHT_POINTS))
    # A fold bends the landmarks, so a half's own do not always give the better start.
    return max(_fit_of_part(first, second, columns, points) for columns, own in halves for points in (own, _ALL_POINTS))


def _fit_of_part(first: View, second: View, columns: slice, points: Array) -> float:
    """Fit these columns of the inner face by a perspective warp, starting from the one that matches these points."""
    source = np.column_stack([points @ first.landmarks - [columns.start, MARGIN], np.ones(len(points))])
    fit, warp = 0.0, np.vstack([np.linalg.lstsq(source, points @ second.landmarks)[0].T, [0, 0, 1]])
    for pattern, image in zip(first.details, second.details, strict=True):
        fit, warp = fit_onto(pattern[MARGIN:-MARGIN, columns], image, warp, steps=20)
    return fit


def _detail(crop: Image, blur: float) -> Array:
    values = crop.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(values, (0, 0), blur) - cv2.GaussianBlur(values, (0, 0), 3 * blur))


def is_at_edge(picture: Picture, face: Face) -> bool:
    """Where a face leaves the side of the picture its landmarks bend, and a flat photo seems to turn."""
    return (face.box & picture.box).width < 0.99 * face.box.width


class HeadTurn:
    """Give it a face frame by frame, for as long as that is known to be the same person's."""

    def __init__(self) -> None:
        self._recent: deque[View] = deque(maxlen=SMOOTHING)
        self._furthest_from: dict[Direction, View] = {}
        self.shown: set[Direction] = set()

    def add(self, picture: Picture, face: Face) -> None:
        if is_at_edge(picture, face):
            return
        self._recent.append(View.of(picture, face))
        if len(self._recent) <= SMOOTHING // 2:
            return
        now = sorted(self._recent, key=lambda view: view.turn)[len(self._recent) // 2]
        for direction, sign in _SIGNS.items():
            start = self._furthest_from.setdefault(direction, now)
            swing = sign * (now.turn - start.turn)
            if swing < 0:
                self._furthest_from[direction] = now
            has_swung = direction not in self.shown and swing >= MIN_SWING and sign * now.turn >= MIN_TURN
            if has_swung and max(flatness(start, now), flatness(now, start)) < FLAT:
                self.shown.add(direction)
