"""A gallery's model: a projection, each person's mean in it, and the thresholds."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from recognition.arrays import Array, unit
from recognition.matching.crowding import Crowds, MaskPenalty
from recognition.matching.population import Population
from recognition.matching.projection import Projection
from recognition.matching.scatter import class_sums
from recognition.matching.threshold import FOLDS, Strictness, Thresholds

FORMAT = 2  # Raise it when the saved form changes. Stored models are then fitted again from their vectors.
MAX_TRIAL_PHOTOS = 4000
CHUNK = 1000  # photos that are compared with everyone at once


class UnreadableModelError(ValueError):
    """The bytes are damaged, or in another release's format."""


@dataclass(frozen=True)
class Match:
    nearest: str
    score: float  # the cosine, less what the face owes to its crowd
    lead: float  # of its cosine, over the second-best person's


@dataclass(frozen=True)
class Model:
    projection: Projection
    people: list[str]
    means: Array  # (people, k), unit length
    thresholds: Thresholds
    crowds: Crowds
    mask_penalty: MaskPenalty
    others: Array  # (people, k): for each, the average of everyone else's means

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
        means, crowds = unit(class_sums(projection(vectors), classes)), population.crowds(projection)
        thresholds = Thresholds.for_gallery(
            population.tail, len(people), best_scores, strictness, discounted=bool(crowds)
        )
        return cls(projection, people.tolist(), means, thresholds, crowds, population.mask_penalty, _others(means))

    def match(self, vector: Array) -> Match | None:
        """The nearest class mean. Among unit vectors, the least distance is the greatest cosine."""
        if not self.people:
            return None
        projected = self.projection(vector)
        cosines = self.means @ projected
        best = int(cosines.argmax())
        cosine, cosines[best] = float(cosines[best]), -1
        return Match(self.people[best], float(self._scores(vector, projected, best)), cosine - float(cosines.max()))

    def nearest(self, vector: Array, count: int) -> dict[str, float]:
        """The nearest few people, nearest first, each scored as in `match`. It names nobody: that is for `accepts`."""
        if not self.people:
            return {}
        projected = self.projection(vector)
        rows = np.argsort(-(self.means @ projected))[:count].tolist()
        return {self.people[row]: float(self._scores(vector, projected, row)) for row in rows}

    def accepts(self, match: Match) -> bool:
        return match.score >= self.thresholds.photo and match.lead >= self.thresholds.margin

    def scores(self, vectors: Array, rows: Array | int, known: Array | None = None) -> Array:
        """Score (..., D) vectors against the people in these rows: their means, or other projected views of them."""
        return self._scores(vectors, self.projection(vectors), rows, known)

    def _scores(self, vectors: Array, projected: Array, rows: Array | int, known: Array | None = None) -> Array:
        usual = np.vecdot(projected, self.others[rows])
        scores = self.crowds.scores(projected, self.means[rows] if known is None else known, usual)
        return self.mask_penalty.applied(scores, vectors)

    def nearest_others(self, projected: Array, owners: Array) -> tuple[Array, Array]:
        """The row and score of the best match for (n, k) faces of the people in rows `owners`, were they strangers."""
        rows, scores = [], []
        for start in range(0, len(projected), CHUNK):
            faces = projected[start : start + CHUNK]
            cosines = faces @ self.means.T
            cosines[np.arange(len(faces)), owners[start : start + CHUNK]] = -np.inf
            best, score = _best_matches(self.crowds, faces, self.means, cosines)
            rows.append(best)
            scores.append(score)
        return np.concatenate(rows), np.concatenate(scores)

    def only(self, person: str) -> Model:
        """The same model, able to name nobody else. The person's scores stay as they were."""
        kept = [index for index, name in enumerate(self.people) if name == person]
        return replace(self, people=[person] * len(kept), means=self.means[kept], others=self.others[kept])

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez(
            buffer,
            format=FORMAT,
            people=np.array(self.people, str),
            means=self.means,
            thresholds=astuple(self.thresholds),
            crowds=self.crowds.averages,
            mask_penalty=self.mask_penalty.to_array(),
            **vars(self.projection),
        )
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Model:
        try:
            with np.load(io.BytesIO(data)) as saved:
                if (found := saved["format"]) == FORMAT:
                    projection = Projection(saved["mean"], saved["axes"])
                    thresholds = Thresholds(*saved["thresholds"].tolist())
                    means, crowds = saved["means"], Crowds(saved["crowds"])
                    people, penalty = saved["people"].tolist(), MaskPenalty.from_array(saved["mask_penalty"])
                    return cls(projection, people, means, thresholds, crowds, penalty, _others(means))
        except Exception as error:  # NumPy and zipfile raise a dozen kinds, depending on where the damage is.
            raise UnreadableModelError("This model is damaged.") from error
        raise UnreadableModelError(f"This model has format {found}, and this release reads format {FORMAT}.")


def _others(means: Array) -> Array:
    return np.asarray((means.sum(axis=0) - means) / max(len(means) - 1, 1))


def _best_matches(crowds: Crowds, faces: Array, means: Array, cosines: Array) -> tuple[Array, Array]:
    """`Model.match` for many faces, given their (n, people) cosines, with minus infinity for whoever is left out.

    A face with nobody to match scores -1.
    """
    best, counted = cosines.argmax(axis=1), np.isfinite(cosines)
    counts = counted.sum(axis=1)
    usual = (cosines.sum(axis=1, where=counted) - np.vecdot(faces, means[best])) / np.maximum(counts - 1, 1)
    return best, np.where(counts > 0, crowds.scores(faces, means[best], usual), -1)


def _as_strangers(population: Population, vectors: Array, classes: Array, fixed: Projection | None) -> Array:
    """The best score that members' photos get from the others, in a space fitted on those others alone."""
    if len(classes) == 0 or classes.max() == 0:
        return np.zeros(0)
    best = []
    for fold in range(min(FOLDS, classes.max() + 1)):
        left_out = classes % FOLDS == fold
        projection = fixed or population.projection(vectors[~left_out], classes[~left_out])
        projected = projection(vectors)
        means = unit(class_sums(projected, classes))
        trials = np.flatnonzero(left_out)[:: len(classes) // MAX_TRIAL_PHOTOS + 1]
        cosines = projected[trials] @ means.T
        cosines[means[classes[trials]] @ means.T > population.tail.same_person] = -np.inf
        cosines[:, fold::FOLDS] = -np.inf
        best.append(_best_matches(population.crowds(projection), projected[trials], means, cosines)[1])
    scores = np.concatenate(best)
    return scores[scores > -1]
