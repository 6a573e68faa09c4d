"""What a gallery's own photos say about how well it will work."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.arrays import Array, unit
from recognition.matching.model import Model
from recognition.matching.scatter import class_sums

ENOUGH_PHOTOS = 3
ENOUGH_NAMED = 0.6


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
    rest = unit(class_sums(projected, classes)[classes] - projected)
    rival, rival_score = model.nearest_others(projected, classes)
    lead = np.vecdot(projected, rest) - (np.vecdot(projected, model.means[rival]) if len(people) > 1 else -1)
    testable = counts[classes] > 1
    named = testable & (model.scores(vectors, classes, rest) >= limits.photo) & (lead >= limits.margin)
    named[list(misfiled)] = False
    twin, twin_score = model.nearest_others(model.means, np.arange(len(people)))
    pairs = {(min(one, twin[one]), max(one, twin[one])) for one in np.flatnonzero(twin_score >= limits.photo)}
    misfits = np.flatnonzero(testable & (rival_score >= limits.photo) & (lead < 0))
    return Health(
        float(named.sum() / testable.sum()) if testable.any() else None,
        people[counts < ENOUGH_PHOTOS].tolist(),
        people[(counts >= ENOUGH_PHOTOS) & (np.bincount(classes, named) < ENOUGH_NAMED * counts)].tolist(),
        [(int(i), model.people[rival[i]]) for i in misfits if tuple(sorted((classes[i], rival[i]))) not in pairs],
        [(model.people[first], model.people[second]) for first, second in sorted(pairs)],
    )
