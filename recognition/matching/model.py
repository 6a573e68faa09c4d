"""A gallery's model: a projection, each person's mean in it, and the thresholds."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from recognition.arrays import Array, unit
from recognition.matching.population import Population
from recognition.matching.projection import Projection
from recognition.matching.scatter import class_sums
from recognition.matching.threshold import FOLDS, Strictness, Thresholds

FORMAT = 1  # Raise it when the saved form changes. Stored models are then fitted again from their vectors.
MAX_TRIAL_PHOTOS = 4000


class UnreadableModelError(ValueError):
    """The bytes are damaged, or in another release's format."""


@dataclass(frozen=True)
class Match:
    nearest: str
    score: float
    lead: float  # over the second-best person


@dataclass(frozen=True)
class Model:
    projection: Projection
    people: list[str]
    means: Array  # (people, k), unit length
    thresholds: Thresholds

    @classmethod
    def fit(
        cls,
        population: Population,
        vectors: Array,
        labels: Sequence[str],
        strictness: Strictness = Strictness.STANDARD,
        *,
        adapt: bool = True,
    ) -> Model:
        """Fit on (n, D) vectors and the person of each. Without `adapt`, keep the population's projection."""
        people, classes = np.unique(np.array(labels, str), return_inverse=True)
        vectors = np.asarray(vectors, np.float32).reshape(len(classes), len(population.mean))
        projection = population.projection(vectors, classes) if adapt else population.projection()
        best_scores = _as_strangers(population, vectors, classes, None if adapt else projection)
        thresholds = Thresholds.of(population.tail, len(people), best_scores, strictness)
        return cls(projection, people.tolist(), unit(class_sums(projection(vectors), classes)), thresholds)

    def match(self, vector: Array) -> Match | None:
        """The nearest class mean. Among unit vectors, the least distance is the greatest cosine."""
        if not self.people:
            return None
        scores = self.means @ self.projection(vector)
        best = int(scores.argmax())
        score, scores[best] = float(scores[best]), -1
        return Match(self.people[best], score, score - float(scores.max()))

    def nearest(self, vector: Array, count: int) -> dict[str, float]:
        """The nearest few people and their scores, best first. It names nobody: that is for `accepts`."""
        scores = self.means @ self.projection(vector) if self.people else np.zeros(0)
        return {self.people[index]: float(scores[index]) for index in np.argsort(-scores)[:count]}

    def accepts(self, match: Match) -> bool:
        return match.score >= self.thresholds.photo and match.lead >= self.thresholds.margin

    def only(self, person: str) -> Model:
        """The same model, knowing of nobody else."""
        kept = [index for index, name in enumerate(self.people) if name == person]
        return Model(self.projection, [person] * len(kept), self.means[kept], self.thresholds)

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        people, thresholds = np.array(self.people, str), astuple(self.thresholds)
        np.savez(buffer, format=FORMAT, people=people, means=self.means, thresholds=thresholds, **vars(self.projection))
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        try:
            with np.load(io.BytesIO(data)) as saved:
                if (found := saved["format"]) == FORMAT:
                    projection = Projection(saved["mean"], saved["axes"])
                    thresholds = Thresholds(*saved["thresholds"].tolist())
                    return cls(projection, saved["people"].tolist(), saved["means"], thresholds)
        except Exception as error:  # NumPy and zipfile raise a dozen kinds, depending on where the damage is.
            raise UnreadableModelError("This model is damaged.") from error
        raise UnreadableModelError(f"This model has format {found}, and this release reads format {FORMAT}.")


def _as_strangers(population: Population, vectors: Array, classes: Array, fixed: Projection | None) -> Array:
    """The best score that members' photos get from the others, in a space fitted on those others alone."""
    if len(classes) == 0 or classes.max() == 0:
        return np.zeros(0)
    best = []
    for fold in range(min(FOLDS, classes.max() + 1)):
        left_out = classes % FOLDS == fold
        projected = (fixed or population.projection(vectors[~left_out], classes[~left_out]))(vectors)
        means = unit(class_sums(projected, classes))
        trials = np.flatnonzero(left_out)[:: len(classes) // MAX_TRIAL_PHOTOS + 1]
        scores = projected[trials] @ means.T
        scores[means[classes[trials]] @ means.T > population.tail.same_person] = -1
        scores[:, fold::FOLDS] = -1
        best.append(scores.max(axis=1))
    scores = np.concatenate(best)
    return scores[scores > -1]
