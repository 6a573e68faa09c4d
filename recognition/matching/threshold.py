"""How well a face must score before it gets a name.

Scores are cosines, less what a crowd shares. They are modelled after Fisher's transform (atanh), where
their tails are nearly Gaussian.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

import numpy as np

from recognition.arrays import Array

# The strangers at a small gallery's door are more like its members than random people are. It therefore gets the
# threshold of a gallery several times its size, within these limits. In look-alike groups from lfw, under one
# simulated light, that took 2 to 7 times.
SIZE_FACTOR, MIN_SIZE, MAX_SIZE = 6, 40, 400
MIN_PEOPLE = 3
LOOKS_PER_VISIT = 25  # a stranger who lingers before a camera gets about this many different tries
MARGIN = 0.7  # by which the best match must beat the second, in spreads of strangers' scores
SPARE_TRUE_MATCHES = 0.02
FOLDS = 4  # into which members are dealt, to play strangers in turn
PRIOR_PEOPLE = 8  # the weight of the population's spread against a gallery's own
TAIL_START, TAIL_END = 3e-3, 1e-5  # the shares of strangers' scores between which the far tail is fitted
TAIL_POINTS = 12
MIN_TAIL_SCORES = 30  # beyond the last point
SAME_PERSON_CHANCE = 1e-9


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
        """A Gaussian's quantiles lie on a line, so the far tail is fitted as a line through the highest scores."""
        bulk = _fisher(scores)
        rarest = max(MIN_TAIL_SCORES / len(scores), TAIL_END)
        chances = np.geomspace(TAIL_START, rarest, TAIL_POINTS)
        spread, location = np.polyfit([_sigmas(chance) for chance in chances], np.quantile(bulk, 1 - chances), 1)
        floor = np.quantile(true_scores, SPARE_TRUE_MATCHES)
        return cls(float(location), float(spread), float(floor), float(bulk.mean()), float(bulk.std()))

    def transformed(self, chance: float) -> float:
        sigmas = _sigmas(chance)
        return max(self.location + self.spread * sigmas, self.bulk_location + self.bulk_spread * sigmas)

    def exceeded(self, chance: float) -> float:
        """The score that one pair of different people passes with this chance."""
        return math.tanh(self.transformed(chance))

    @property
    def same_person(self) -> float:
        """Two entries that score above this are one person enrolled twice, or twins."""
        return self.exceeded(SAME_PERSON_CHANCE)


@dataclass(frozen=True)
class Thresholds:
    photo: float
    live: float
    margin: float

    @classmethod
    def for_gallery(
        cls, tail: Tail, people: int, best_scores: Array, strictness: Strictness, *, discounted: bool
    ) -> Thresholds:
        """The stricter of what the population predicts and what the gallery shows.

        `best_scores` holds members' best matches with themselves left out. `discounted` says whether scores leave
        out what a crowd shares.
        """

        def threshold_for(stranger_rate: float) -> float:
            predicted = _predicted_by_population(tail, people, stranger_rate, discounted=discounted)
            if len(best_scores) == 0:
                return predicted
            return max(predicted, _shown_by_gallery(tail, people, best_scores, stranger_rate, discounted=discounted))

        return cls(
            photo=threshold_for(strictness.stranger_rate),
            live=threshold_for(strictness.stranger_rate / LOOKS_PER_VISIT),
            margin=MARGIN * tail.spread,
        )


def _predicted_by_population(tail: Tail, people: int, rate: float, *, discounted: bool) -> float:
    """The score that this share of strangers would pass. Each is compared with everyone, so it rises with the size."""
    comparisons = max(people, _assumed_size(people, discounted=discounted))
    return tail.exceeded(rate / comparisons) + _room_to_spare(tail)


def _assumed_size(people: int, *, discounted: bool) -> int:
    """Plain cosines keep all that a room adds. So do scores in a gallery with too few others to show it."""
    if not discounted or people < MIN_PEOPLE:
        return MAX_SIZE
    return min(max(SIZE_FACTOR * people, MIN_SIZE), MAX_SIZE)


def _room_to_spare(tail: Tail) -> float:
    """How far nearly all true matches lie above the usual threshold. Raising it by that much costs little."""
    usual = tail.exceeded(Strictness.STANDARD.stranger_rate / MAX_SIZE)
    return max(tail.floor - usual, 0)


def _shown_by_gallery(tail: Tail, people: int, best_scores: Array, rate: float, *, discounted: bool) -> float:
    """The score that this share of strangers would pass, if they scored as the gallery's members do.

    The population's distribution of a best score is moved to the gallery's median. If the gallery's is wider, the
    excess is taken as Gaussian noise that pose and light add to each photo. Only quartiles are used, so a few
    look-alikes cannot raise the bar for everyone.
    """
    quartiles = (0.25, 0.5, 0.75)
    others = people - math.ceil(people / FOLDS)
    lower, median, upper = np.quantile(_fisher(best_scores), quartiles)
    usual_lower, usual_median, usual_upper = (tail.transformed(1 - share ** (1 / others)) for share in quartiles)
    excess = max((upper - lower) ** 2 - (usual_upper - usual_lower) ** 2, 0)
    trust = others / (others + PRIOR_PEOPLE)
    noise = math.sqrt(excess * trust) / (2 * _sigmas(0.25))
    reach = math.hypot(tail.transformed(rate / people) - usual_median, noise * _sigmas(rate))
    # With the room already discounted, an odd median among a few people is mostly chance.
    shift = (median - usual_median) * (trust if discounted else 1)
    return math.tanh(usual_median + shift + reach)
