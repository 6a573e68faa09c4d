"""What faces in general look like to one method. It ships with the method, so a gallery of one photo works."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recognition.arrays import Array
from recognition.matching.crowding import Crowds, MaskPenalty
from recognition.matching.projection import Projection, lda, pca, principal_axes
from recognition.matching.scatter import Scatter
from recognition.matching.threshold import Tail


@dataclass(frozen=True)
class Crowding:
    averages: Array  # (c, D)
    mask_penalty: MaskPenalty


@dataclass(frozen=True)
class Population:
    mean: Array  # (D,)
    basis: Array  # (D, d): the first PCA, which keeps the scatter matrices small
    scatter: Scatter  # in that basis
    discriminant: bool  # whether LDA follows PCA
    tail: Tail
    crowding: Crowding | None = None  # The papers' methods have none, and score by the plain cosine.

    @classmethod
    def of(cls, vectors: Array, labels: Array, *, components: int, discriminant: bool, tail: Tail) -> Population:
        mean = vectors.mean(axis=0)
        basis = principal_axes((vectors - mean).T @ (vectors - mean), components)[1].astype(np.float32)
        return cls(mean, basis, Scatter.of((vectors - mean) @ basis, labels), discriminant, tail)

    def projection(self, vectors: Array | None = None, labels: Array | None = None) -> Projection:
        """The population's own projection or, given a gallery's (n, D) vectors, one adapted to them."""
        scatter = self.scatter
        if vectors is not None and labels is not None:
            scatter = scatter.blended((vectors - self.mean) @ self.basis, labels)
        axes = self.basis @ (lda if self.discriminant else pca)(scatter)
        return Projection((self.mean + self.basis @ scatter.centre).astype(np.float32), axes.astype(np.float32))

    def crowds(self, projection: Projection) -> Crowds:
        return Crowds(projection(self.crowding.averages if self.crowding else np.zeros((0, len(self.mean)))))

    @property
    def mask_penalty(self) -> MaskPenalty:
        return self.crowding.mask_penalty if self.crowding else MaskPenalty(np.zeros_like(self.mean))

    def save(self, path: Path) -> None:
        arrays = dict(vars(self.scatter))
        if self.crowding:
            arrays |= {"crowds": self.crowding.averages, "mask_penalty": self.mask_penalty.to_array()}
        np.savez_compressed(
            path,
            mean=self.mean,
            basis=self.basis.astype(np.float16),
            discriminant=self.discriminant,
            tail=list(vars(self.tail).values()),
            **arrays,
        )

    @classmethod
    def load(cls, path: Path) -> Population:
        with np.load(path) as saved:
            scatter = Scatter(saved["centre"], saved["within"], saved["between"])
            basis, tail = saved["basis"].astype(np.float32), Tail(*saved["tail"].tolist())
            crowding = None
            if "crowds" in saved:
                crowding = Crowding(saved["crowds"], MaskPenalty.from_array(saved["mask_penalty"]))
            return cls(saved["mean"], basis, scatter, bool(saved["discriminant"]), tail, crowding)
