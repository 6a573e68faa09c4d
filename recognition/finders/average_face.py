"""The average eyes and the average face, which both papers use as templates."""

import cmath
from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import STANDARD_LANDMARKS, Square
from recognition.finders.learned_template import local_contrast
from recognition.fitting import fit_onto
from recognition.network import ASSETS
from recognition.picture import Picture

# In sides of the aligned square. The eye template spans the outer eye corners and includes the brows.
EYES_WIDTH, EYES_HEIGHT, EYES_DROP = 0.46, 0.2, -0.05
# The face template runs from the top of the eye template to the chin.
FACE_EXTENT, FACE_DROP = 0.68, 0.19
FACE_SIZE = 32
_MARGIN = 8
_SMALL_CHANGES = [cmath.rect(size, tilt) for size in (0.76, 0.88, 1, 1.14) for tilt in (-0.2, 0, 0.2)]


def inner_face(square: Square) -> Square:
    return square.part(FACE_EXTENT, FACE_DROP * 1j)


def _appearance(picture: Picture, inner: Square, margin: int) -> Array:
    """An inner face with a margin to move in, as two channels: local contrast, and how busy each place is."""
    size = FACE_SIZE + 2 * margin
    crop = picture.cut(inner.part(size / FACE_SIZE), size, grey=True)
    busy = np.log(cv2.blur(np.abs(cv2.Sobel(crop, cv2.CV_32F, 0, 1)), (3, 3)) + 8)
    return cv2.merge([local_contrast(crop), 1.5 * (busy - cv2.blur(busy, (15, 15)))])


def appearance(picture: Picture, square: Square) -> Array:
    return _appearance(picture, inner_face(square), _MARGIN)[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN]


@cache
def template(name: str) -> Array:
    with np.load(ASSETS / "papers.npz") as saved:
        return np.array(saved[name])


def correlation(image: Image, pattern: Array) -> Array:
    """The correlation coefficient at each place that the pattern fits (paper 1, equations 6 and 10)."""
    return cv2.matchTemplate(image.astype(np.float32), pattern, cv2.TM_CCOEFF_NORMED)


def best_fits(picture: Picture, squares: Iterable[Square], reach: float) -> list[Square]:
    """Slide the average face, at half resolution, up to `reach` face widths around each square. Best first."""
    margin = 2 * round(reach * FACE_SIZE / 2)
    pattern = _halved(template("appearance"))
    fits = []
    for square in squares:
        scores = correlation(_halved(_appearance(picture, inner_face(square), margin)), pattern)
        _, peak, _, (x, y) = cv2.minMaxLoc(scores)
        fits.append((peak, square.part(1, complex(2 * x - margin, 2 * y - margin) / FACE_SIZE * FACE_EXTENT)))
    return [square for _, square in sorted(fits, key=lambda fit: -fit[0])]


def _halved(image: Array) -> Array:
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def settle(picture: Picture, square: Square) -> Square:
    """Slide, turn and scale a face until it best fits the average one."""
    changed = (Square(square.centre, square.side * change) for change in _SMALL_CHANGES)
    square = best_fits(picture, changed, 0.15)[0]
    points = inner_face(Square(0.5 + 0.5j, 1)).from_picture(STANDARD_LANDMARKS) * FACE_SIZE - 0.5
    around, start = _appearance(picture, inner_face(square), _MARGIN), np.array([[1, 0, _MARGIN], [0, 1, _MARGIN]])
    _, warp = fit_onto(template("appearance")[..., 0], around[..., 0], start, steps=8, blur=3)
    moved = (points @ warp[:, :2].T + warp[:, 2] + 0.5 - _MARGIN) / FACE_SIZE
    polished = Square.of_landmarks(inner_face(square).to_picture(moved))
    return polished if abs(polished.side / square.side - 1) < 0.25 else square
