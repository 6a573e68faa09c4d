"""How vectors vary within one person and between people."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recognition.arrays import Array

MAX_OWN_WEIGHT = 0.7
HALF_WEIGHT_SAMPLES = 400
HALF_WEIGHT_PEOPLE = 40


def class_sums(vectors: Array, classes: Array) -> Array:
    """(c, d) sums of the (n, d) vectors of each class, numbered from zero."""
    sums = np.zeros((classes.max(initial=-1) + 1, vectors.shape[1]), vectors.dtype)
    np.add.at(sums, classes, vectors)
    return sums


@dataclass(frozen=True)
class Scatter:
    centre: Array  # (d,)
    within: Array  # (d, d)
    between: Array  # (d, d)

    @classmethod
    def of(cls, vectors: Array, labels: Array) -> Scatter:
        _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
        means = class_sums(vectors, classes) / counts[:, None].astype(vectors.dtype)
        centre = means.mean(axis=0)
        deviations, spread = vectors - means[classes], means - centre
        return cls(
            centre,
            deviations.T @ deviations / max(len(vectors) - len(means), 1),
            spread.T @ spread / max(len(means) - 1, 1),
        )

    def blended(self, vectors: Array, labels: Array) -> Scatter:
        """This population's scatter, moved toward a gallery's own as far as its size warrants.

        Alone, a small gallery's scatter gives a space in which every stranger looks like a member.
        """
        people = len(np.unique(labels))
        if not people:
            return self
        own = Scatter.of(vectors, labels)

        def blend(prior: Array, sample: Array, count: int, half_weight: int) -> Array:
            return np.asarray(prior + (sample - prior) * (MAX_OWN_WEIGHT * count / (count + half_weight)))

        return Scatter(
            blend(self.centre, own.centre, people - 1, HALF_WEIGHT_PEOPLE),
            blend(self.within, own.within, len(vectors) - people, HALF_WEIGHT_SAMPLES),
            blend(self.between, own.between, people - 1, HALF_WEIGHT_SAMPLES),
        )
