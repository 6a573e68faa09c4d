"""A Gaussian for every pixel of the empty scene (paper 1, section 2)."""

from collections.abc import Iterable

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import Box

ALPHA = 0.05  # the rate of equation 1
FOREGROUND_DISTANCE = 16  # squared Mahalanobis distance, over three channels
MIN_VARIANCE = 30  # JPEG noise, which a short look at a still scene underestimates
MAX_VARIANCE = 120  # more than this is somebody walking past, not noise
BURNT_OUT = 245  # a window stays white when the exposure falls
STEADY = 12  # grey levels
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
        self._frames_in_front = np.zeros(shape[:2], np.int32)  # for which the same thing has covered each pixel
        self._in_front = np.zeros(shape, np.uint8)

    @property
    def known(self) -> Array:
        return self._frames_seen >= FRAMES_TO_LEARN

    def foreground(self, image: Image) -> Array:
        known = self.known
        if not known.any():
            return ~known
        # A lamp or the camera's exposure scales the whole scene at once, far faster than equation 1 follows.
        clear = (known & (self._frames_in_front == 0))[::4, ::4]
        ratios = (image[::4, ::4][clear] + 8.0) / (self.mean[::4, ::4][clear] + 8)
        gain = np.median(ratios, axis=0).astype(np.float32) if len(ratios) else np.ones(3, np.float32)
        expected = np.minimum((self.mean + 8) * gain - 8, 255)
        expected = np.where(self.mean > BURNT_OUT, np.maximum(expected, image), expected)
        distance = (np.square(image - expected) / (self.variance + MIN_VARIANCE)).sum(axis=2)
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
        steady = free & (cv2.cvtColor(cv2.absdiff(image, self._in_front), cv2.COLOR_BGR2GRAY) < STEADY)
        self._in_front = np.where(steady[..., None], self._in_front, image)
        self._frames_in_front = foreground * (steady * self._frames_in_front + 1)
        self._frames_seen[self._frames_in_front > FRAMES_TO_ABSORB] = 0
        learning = free & (~foreground | ~self.known)
        self._frames_seen += learning
        rate = (learning * np.maximum(1 / np.maximum(self._frames_seen, 1), ALPHA)).astype(np.float32)
        rates, error = cv2.merge([rate] * 3), image - self.mean
        self.mean += rates * error
        self.variance = np.minimum((1 - rates) * (self.variance + rates * np.square(error)), MAX_VARIANCE)
