"""What a gallery's own photos say about how well it will work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.arrays import Array, unit
from recognition.matching.model import Model
from recognition.matching.scatter import class_sums

ENOUGH_PHOTOS = 3
ENOUGH_NAMED = 0.6
CHUNK = 1000


@dataclass(frozen=True)
class Health:
    expected_rate: float | None  # photos named when left out; None while nobody has two
    few_photos: list[str]
    often_unknown: list[str]
    misfits: list[tuple[int, str]]  # a photo's index, and the other person whom it looks like
    duplicates: list[tuple[str, str]]


def examine(model: Model, vectors: Array, labels: Sequence[str], misfiled: Sequence[int] = ()) -> Health:
    """Leave each photo out of its person's mean, and see whether it would still be named.

    The `misfiled` photos are known to show someone else, so any name that they get is wrong.
    """
    if not model.people:
        return Health(None, [], [], [], [])
    people, limits = np.array(model.people), model.thresholds
    classes = np.searchsorted(people, labels)
    projected, counts = model.projection(vectors), np.bincount(classes)
    own = np.einsum("ij,ij->i", projected, unit(class_sums(projected, classes)[classes] - projected))
    rival, rival_score = _nearest_other(projected, classes, model.means)
    testable = counts[classes] > 1
    named = testable & (own >= limits.photo) & (own - rival_score >= limits.margin)
    named[list(misfiled)] = False
    twin, twin_score = _nearest_other(model.means, np.arange(len(people)), model.means)
    pairs = {(min(one, twin[one]), max(one, twin[one])) for one in np.flatnonzero(twin_score >= limits.photo)}
    misfits = np.flatnonzero(testable & (rival_score >= limits.photo) & (rival_score > own))
    return Health(
        float(named.sum() / testable.sum()) if testable.any() else None,
        people[counts < ENOUGH_PHOTOS].tolist(),
        people[(counts >= ENOUGH_PHOTOS) & (np.bincount(classes, named) < ENOUGH_NAMED * counts)].tolist(),
        [(int(i), model.people[rival[i]]) for i in misfits if tuple(sorted((classes[i], rival[i]))) not in pairs],
        [(model.people[first], model.people[second]) for first, second in sorted(pairs)],
    )


def _nearest_other(projected: Array, classes: Array, means: Array) -> tuple[Array, Array]:
    nearest, best = [], []
    for start in range(0, len(projected), CHUNK):
        scores = projected[start : start + CHUNK] @ means.T
        rows = np.arange(len(scores))
        scores[rows, classes[start : start + CHUNK]] = -1
        nearest.append(scores.argmax(axis=1))
        best.append(scores[rows, nearest[-1]])
    return np.concatenate(nearest), np.concatenate(best)
