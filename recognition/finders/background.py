"""A Gaussian for every pixel of the empty scene (paper 1, section 2)."""

from collections.abc import Iterable

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import Box

ALPHA = 0.05  # the rate of equation 1
FOREGROUND_DISTANCE = 16  # squared Mahalanobis distance, over three channels
LEAST_VARIANCE = 30  # JPEG noise, which a short look at a still scene underestimates
FRAMES_TO_LEARN = 3
MOVED_CAMERA = 0.75  # share of the known scene that differs
FRAMES_TO_ABSORB = 40  # after which a thing that was put down, or the ghost of one that left, is background


class Background:
    """The paper learns from an empty room. A webcam rarely starts with one, so pixels are learnt one by one,
    whenever nobody covers them, and count as foreground until then."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.mean = np.zeros(shape, np.float32)
        self.variance = np.zeros(shape, np.float32)
        self._frames_seen = np.zeros(shape[:2], np.int32)
        self._frames_in_front = np.zeros(shape[:2], np.int32)

    @property
    def known(self) -> Array:
        return self._frames_seen >= FRAMES_TO_LEARN

    def foreground(self, image: Image) -> Array:
        known = self.known
        if not known.any():
            return ~known
        # A lamp or the camera's exposure scales the whole scene at once, far faster than equation 1 follows.
        gain = np.median((image[::4, ::4][known[::4, ::4]] + 8.0) / (self.mean[::4, ::4][known[::4, ::4]] + 8), axis=0)
        expected = np.minimum((self.mean + 8) * np.nan_to_num(gain, nan=1).astype(np.float32) - 8, 255)
        distance = (np.square(image - expected) / (self.variance + LEAST_VARIANCE)).sum(axis=2)
        differs: Array = distance > FOREGROUND_DISTANCE
        if differs[known].mean() > MOVED_CAMERA:
            self._frames_seen[:] = 0
        elif np.abs(gain - 1).max() > 0.1:
            self.mean = expected
        return differs | ~self.known

    def update(self, image: Image, foreground: Array, people: Iterable[Box]) -> None:
        """Learn from what is background. Nothing is learnt where people are, however still they sit."""
        free = np.ones(foreground.shape, bool)
        for box in people:
            free[box.slices] = False
        self._frames_in_front = np.where(foreground & free, self._frames_in_front + 1, 0)
        self._frames_seen[self._frames_in_front > FRAMES_TO_ABSORB] = 0
        learning = free & (~foreground | ~self.known)
        self._frames_seen += learning
        rate = (learning * np.maximum(1 / np.maximum(self._frames_seen, 1), ALPHA)).astype(np.float32)
        rates, error = cv2.merge([rate] * 3), image - self.mean
        self.mean += rates * error
        self.variance = (1 - rates) * (self.variance + rates * np.square(error))
