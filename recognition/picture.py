"""An image that is decoded and scaled no further than its readers need."""

from __future__ import annotations

import math

import cv2
import numpy as np

from recognition.arrays import Image
from recognition.faces import Box, Square


class Picture:
    """Holds an image at full size, half, a quarter and so on, each made when first asked for."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._levels: dict[tuple[int, bool], Image] = {}

    @classmethod
    def of(cls, image: Image) -> Picture:
        """Wrap a BGR or grey array."""
        picture = Picture(image.shape[1], image.shape[0])
        picture._levels[0, False] = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        return picture

    @property
    def box(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def level(self, halvings: int = 0, *, grey: bool = False) -> Image:
        if (halvings, grey) not in self._levels:
            self._levels[halvings, grey] = self._make(halvings, grey)
        return self._levels[halvings, grey]

    def scaled(self, scale: float, *, grey: bool = False, within: Box | None = None) -> Image:
        """The picture, or a box inside it, at `scale` times its size."""
        halvings = self._halvings_for(scale)
        box = within or self.box
        image = self.level(halvings, grey=grey)[box.scaled(0.5**halvings).slices]
        return cv2.resize(image, (max(round(box.width * scale), 1), max(round(box.height * scale), 1)))

    def cut(self, square: Square, size: int, *, grey: bool = False) -> Image:
        """A square of the picture, upright, `size` pixels on a side; black where it leaves the picture."""
        halvings = self._halvings_for(size / max(abs(square.side), 1e-3))
        step = square.side / size / 2**halvings
        # OpenCV counts from the middle of a pixel, and we from its corner.
        origin = square.centre / 2**halvings - (0.5 + 0.5j) - step * (size - 1) * (0.5 + 0.5j)
        matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
        return cv2.warpAffine(
            self.level(halvings, grey=grey), matrix, (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        )

    def _halvings_for(self, scale: float) -> int:
        """The smallest level that is still fine enough; interpolating from a larger one would alias."""
        return max(min(math.floor(-math.log2(scale) + 0.01), min(self.width, self.height).bit_length() - 3), 0)

    def _make(self, halvings: int, grey: bool) -> Image:
        if grey and (halvings, False) in self._levels:
            return cv2.cvtColor(self._levels[halvings, False], cv2.COLOR_BGR2GRAY)
        return cv2.resize(self.level(halvings - 1, grey=grey), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
