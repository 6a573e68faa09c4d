"""Scores that leave out the likeness which a face owes to its crowd.

Young children look alike to a network that has seen few of them. So do masked faces, and faces under one lamp.
A cosine of 0.6 means little where strangers reach 0.4. So we estimate that baseline for each pair, and the score
is how much of the way from there to 1 the cosine goes. Where nothing is shared, the score is the cosine.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from recognition.arrays import Array, unit

SOFTNESS = 0.1  # an average whose cosine with a face is less by this much counts e times less in that face's crowd
# An average of a few faces is only near the middle of their crowd, and so understates what they share. With this
# gain, strangers of every age and origin in the fitting half of FairFace scored about as lfw's do.
GAIN = 1.3
MAX_BASELINE = 0.9
MAX_USUAL = 0.5  # more than a room adds: the others are then the same person, enrolled again


@dataclass(frozen=True)
class Crowds:
    """The averages of clusters of faces that look alike. They carry no labels. With none, scores are plain cosines."""

    averages: Array  # (c, k), unit length
    gain: float = GAIN

    def __bool__(self) -> bool:
        return len(self.averages) > 0

    @property
    def lenient(self) -> Crowds:
        """For checks that accuse a photo of showing someone else. There, a high baseline is not the safe side."""
        return replace(self, gain=1)

    def scores(self, faces: Array, known: Array, usual: Array | float = 0) -> Array:
        """Score unit vectors (..., k) against known ones, pair by pair.

        `usual` is each face's mean cosine with other people of the same gallery, which shows what room and camera add.
        """
        cosines = np.asarray(np.vecdot(faces, known))
        if not self:
            return cosines
        shared = np.maximum(np.vecdot(faces, self._crowd_of(known)), np.vecdot(self._crowd_of(faces), known))
        return _above(np.maximum(shared, np.minimum(usual, MAX_USUAL)), cosines)

    def table(self, faces: Array, known: Array) -> Array:
        """The same for every pair of (n, k) faces and (m, k) known ones: (n, m)."""
        cosines: Array = faces @ known.T
        if not self:
            return cosines
        return _above(np.maximum(faces @ self._crowd_of(known).T, self._crowd_of(faces) @ known.T), cosines)

    def _crowd_of(self, faces: Array) -> Array:
        """The part of each vector that its crowd shares."""
        direction = unit(np.exp(faces @ self.averages.T / SOFTNESS) @ self.averages)
        return np.asarray(self.gain * np.vecdot(faces, direction)[..., None] * direction)


@dataclass(frozen=True)
class MaskPenalty:
    """A mask also hides what tells people apart, so strangers' scores spread more widely behind one.

    A logistic regression gives the chance that a face wears one. It reads the descriptor's own vector, because a
    gallery with masked photos learns a projection that ignores masks.
    """

    weights: Array  # (D,)
    bias: float = 0.0
    baseline: float = 0.0  # for a face that surely wears one

    def applied(self, scores: Array, vectors: Array) -> Array:
        chance = (1 + np.tanh((vectors @ self.weights + self.bias) / 2)) / 2
        return _above(self.baseline * chance, scores)

    def to_array(self) -> Array:
        return np.array([*self.weights, self.bias, self.baseline], np.float32)

    @classmethod
    def from_array(cls, array: Array) -> MaskPenalty:
        return cls(array[:-2], float(array[-2]), float(array[-1]))


def _above(baseline: Array, cosines: Array) -> Array:
    baseline = np.minimum(np.maximum(baseline, 0), MAX_BASELINE)
    return np.asarray((cosines - baseline) / (1 - baseline))
