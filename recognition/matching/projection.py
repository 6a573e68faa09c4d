"""Principal components and linear discriminants."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from recognition.arrays import Array, unit
from recognition.matching.scatter import Scatter

MAX_AXES = 128
RIDGE = 0.15  # of the mean variance within a person; keeps LDA from trusting directions that it has barely seen


def principal_axes(covariance: Array, count: int) -> tuple[Array, Array]:
    """The largest variances, and their directions as columns."""
    variances, directions = np.linalg.eigh(covariance.astype(np.float64))
    return np.maximum(variances[::-1][:count], 0), directions[:, ::-1][:, :count]


def pca(scatter: Scatter) -> Array:
    return principal_axes(scatter.within + scatter.between, MAX_AXES)[1]


def lda(scatter: Scatter) -> Array:
    """Fisher's directions, each weighted by how much of its variance tells people apart."""
    variances, directions = principal_axes(scatter.within, len(scatter.within))
    whitening = directions / np.sqrt(variances + RIDGE * variances.mean() + 1e-12)
    ratios, axes = principal_axes(whitening.T @ scatter.between @ whitening, MAX_AXES)
    weighted: Array = whitening @ axes * np.sqrt(ratios / (1 + ratios))
    return weighted


@dataclass(frozen=True)
class Projection:
    mean: Array  # (D,)
    axes: Array  # (D, k)

    def __call__(self, vectors: Array) -> Array:
        """Unit vectors (..., k), so that a dot product is a cosine."""
        return unit((vectors - self.mean) @ self.axes)
