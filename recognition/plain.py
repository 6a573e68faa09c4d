"""Recognition as both papers publish it: PCA, perhaps LDA, and the nearest class mean, fitted on the gallery alone.

It is for `evaluate --plain` only. It has no threshold, so it gives every stranger a name.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline, make_pipeline

from recognition.arrays import Array, unit
from recognition.matching.model import Match
from recognition.matching.scatter import class_sums

# Belhumeur's n - c components are the most that leave the scatter within people full rank. At that limit its
# smallest variances are noise, which LDA divides by, and on lfw fewer than half as many faces are recognised.
COMPONENT_SHARE = 0.5


@dataclass(frozen=True)
class PlainModel:
    projection: Pipeline
    people: list[str]
    means: Array  # (people, k), unit length

    @classmethod
    def fit(cls, vectors: Array, labels: Sequence[str], *, discriminant: bool) -> PlainModel:
        """Fit on (n, D) vectors and the person of each. LDA needs two people, and a second photo of somebody."""
        people, classes = np.unique(np.array(labels, str), return_inverse=True)
        spare_photos = len(classes) - len(people)
        if len(people) < 2:
            projection = make_pipeline("passthrough")
        elif discriminant and spare_photos:
            components = min(max(round(COMPONENT_SHARE * spare_photos), len(people) - 1), spare_photos, *vectors.shape)
            projection = make_pipeline(PCA(components, svd_solver="full"), LinearDiscriminantAnalysis())
        else:
            projection = make_pipeline(PCA(svd_solver="full"))
        projected = unit(projection.fit_transform(vectors, classes)) if len(people) else np.zeros((0, 0))
        return cls(projection, people.tolist(), unit(class_sums(projected, classes)))

    def match(self, vector: Array) -> Match | None:
        if not self.people:
            return None
        scores = self.means @ unit(self.projection.transform(vector[None])[0])
        second, best = np.sort(np.append(scores, -1))[-2:].tolist()
        return Match(self.people[scores.argmax()], best, best - second)

    def accepts(self, match: Match) -> bool:
        return True
