"""Whether photos show one person. It needs no gallery's model, so it works before the first training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recognition.arrays import Array
from recognition.matching.crowding import Crowds

# The limits were chosen on lfw alone, and hold in the population's own projection.
# One person's photos score less than this for under 1% of people.
MIN_SAME_FACE = {"sface": 0.25, "builtin": 0.2}
# That two different people pass for one. It is so small since 1,000 people make half a million pairs.
DOUBLE_CHANCE = 1e-7


@dataclass(frozen=True)
class Limit:
    """The score from which two faces count as one person's, and the crowds that it is reckoned with."""

    score: float
    crowds: Crowds

    def reached_by(self, known: Array, face: Array) -> list[int]:
        """The rows of the known faces that pass for this one, best first."""
        near = np.flatnonzero(known @ face >= self.score)  # A score is never above its cosine.
        scores = self.crowds.scores(face, known[near])
        return [int(near[index]) for index in np.argsort(-scores) if scores[index] >= self.score]


def group_by_face(projected: Array, limit: Limit) -> list[list[int]]:
    """Sort (n, k) unit vectors into faces, the one with most photos first.

    This is average linkage: the two most alike groups are joined for as long as their photos reach `limit` on average.
    """
    if not len(projected):
        return []
    groups = [[index] for index in range(len(projected))]
    scores = limit.crowds.table(projected, projected)
    if scores.min() >= limit.score:
        return [list(range(len(projected)))]
    np.fill_diagonal(scores, -np.inf)
    while scores.max() >= limit.score:
        kept, joined = sorted(divmod(int(scores.argmax()), len(scores)))
        sizes = [len(groups[kept]), len(groups[joined])]
        scores[kept] = scores[:, kept] = np.average(scores[[kept, joined]], axis=0, weights=sizes)
        scores[joined] = scores[:, joined] = -np.inf
        groups[kept], groups[joined] = groups[kept] + groups[joined], []
    return sorted((sorted(group) for group in groups if group), key=len, reverse=True)


def odd_ones(known: Sequence[Array], new: Sequence[Array], limit: Limit) -> list[int]:
    """Which of the new unit vectors show another face than the known ones.

    With none known, the face that most of them show is taken as the right one. If there is a tie, all are in doubt.
    """
    if not len(new):
        return []
    groups = group_by_face(np.array([*known, *new]), limit)
    if len(known):
        odd = [group for group in groups if group[0] >= len(known)]
    else:
        is_tie = len(groups) > 1 and len(groups[0]) == len(groups[1])
        odd = groups if is_tie else groups[1:]
    return sorted(index - len(known) for group in odd for index in group)
