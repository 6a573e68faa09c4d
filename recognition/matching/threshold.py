"""How well a face must score before it gets a name.

Scores are cosines. They are modelled after Fisher's transform (atanh), where their tails are nearly Gaussian.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

import numpy as np

from recognition.arrays import Array

LEAST_PEOPLE = 400  # smaller galleries get this size's threshold: their strangers share their crowd and camera
LOOKS_PER_VISIT = 25  # a stranger who lingers before a camera gets about this many different tries
MARGIN = 0.7  # by which the best match must beat the second, in spreads of strangers' scores
SPARE_TRUE_MATCHES = 0.03
FOLDS = 4  # into which members are dealt, to play strangers in turn
PRIOR_PEOPLE = 8  # the weight of the population's spread against a gallery's own


class Strictness(StrEnum):
    STANDARD = "standard"
    STRICT = "strict"
    STRICTEST = "strictest"

    @property
    def stranger_rate(self) -> float:
        """The share of strangers' photos that may get a name."""
        return {"standard": 5e-3, "strict": 5e-4, "strictest": 5e-5}[self.value]


def _fisher(scores: Array) -> Array:
    return np.asarray(np.arctanh(np.clip(scores, -0.999, 0.999)))


def _sigmas(chance: float) -> float:
    return -NormalDist().inv_cdf(chance)


@dataclass(frozen=True)
class Tail:
    """The score between two different people: one Gaussian for the bulk, and a wider one for the far tail."""

    location: float = 0.0
    spread: float = 0.1
    # Nearly every true match scores above this. A strong method has room to spare there, and spends it on safety.
    floor: float = 0.0
    bulk_location: float = 0.0
    bulk_spread: float = 0.1

    @classmethod
    def of(cls, scores: Array, true_scores: Array) -> Tail:
        chances = np.geomspace(3e-3, max(30 / len(scores), 1e-5), 12)
        spread, location = np.polyfit([_sigmas(c) for c in chances], np.quantile(_fisher(scores), 1 - chances), 1)
        floor, bulk = np.quantile(true_scores, SPARE_TRUE_MATCHES), _fisher(scores)
        return cls(*map(float, (location, spread, floor, bulk.mean(), bulk.std())))

    def transformed(self, chance: float) -> float:
        sigmas = _sigmas(chance)
        return max(self.location + self.spread * sigmas, self.bulk_location + self.bulk_spread * sigmas)

    def exceeded(self, chance: float) -> float:
        """The score that one pair of different people passes with this chance."""
        return math.tanh(self.transformed(chance))

    @property
    def same_person(self) -> float:
        """Two entries that score above this are one person enrolled twice, or twins."""
        return self.exceeded(1e-9)


@dataclass(frozen=True)
class Thresholds:
    photo: float
    live: float
    margin: float

    @classmethod
    def of(cls, tail: Tail, people: int, best_scores: Array, strictness: Strictness) -> Thresholds:
        """The stricter of what the population predicts and what the gallery shows.

        `best_scores` holds members' best matches with themselves left out. Only its quartiles are used,
        so a few look-alikes cannot raise the bar for everyone.
        """

        spare = max(tail.floor - tail.exceeded(Strictness.STANDARD.stranger_rate / LEAST_PEOPLE), 0)

        def at(rate: float) -> float:
            predicted = tail.exceeded(rate / max(people, LEAST_PEOPLE)) + spare
            if len(best_scores) == 0:
                return predicted
            lower, median, upper = np.quantile(_fisher(best_scores), [0.25, 0.5, 0.75])
            # Move the population's distribution of a best score to this median. If the gallery's is wider,
            # the excess is taken as Gaussian noise that pose and light add to each photo.
            others = people - math.ceil(people / FOLDS)
            usual = [tail.transformed(1 - share ** (1 / others)) for share in (0.25, 0.5, 0.75)]
            excess = max((upper - lower) ** 2 - (usual[2] - usual[0]) ** 2, 0) * others / (others + PRIOR_PEOPLE)
            noise = math.sqrt(excess) / (2 * _sigmas(0.25))
            reach = math.hypot(tail.transformed(rate / people) - usual[1], noise * _sigmas(rate))
            return max(predicted, math.tanh(median + reach))

        rate = strictness.stranger_rate
        return cls(at(rate), at(rate / LOOKS_PER_VISIT), MARGIN * tail.spread)
