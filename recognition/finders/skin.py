"""Skin colour in the chrominance plane, and the regions that it marks out. Both papers start here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import Box
from recognition.network import ASSETS
from recognition.picture import Picture

WORKING_SIDE = 160  # masks are made at this size, along the longer side
MIN_REGION = 0.004  # of the picture's area
MAX_REGIONS = 4
KERNEL = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))


def chrominance(image: Image) -> Array:
    """(..., 2) Cb and Cr; OpenCV's own order is Y, Cr, Cb."""
    return cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb)[..., :0:-1]


@dataclass(frozen=True)
class SkinModel:
    """Gaussians over Cb and Cr: one in paper 1 (section 3), a mixture of three in paper 2."""

    weights: Array  # (k,)
    means: Array  # (k, 2)
    covariances: Array  # (k, 2, 2)

    @cached_property
    def _table(self) -> Array:
        """For every colour, the squared Mahalanobis distance; for a mixture, its soft minimum."""
        offsets = np.indices((256, 256)).transpose(1, 2, 0)[:, :, None] - self.means
        squared = np.einsum("xyki,kij,xykj->xyk", offsets, np.linalg.inv(self.covariances), offsets)
        log_density = np.logaddexp.reduce(
            np.log(self.weights / np.sqrt(np.linalg.det(self.covariances))) - squared / 2, axis=2
        )
        table: Array = (2 * (log_density.max() - log_density)).astype(np.float32)
        return table

    def distance(self, image: Image) -> Array:
        colours = chrominance(image)
        distances: Array = self._table[colours[..., 0], colours[..., 1]]
        return distances

    def likelihood(self, image: Image) -> Image:
        """The density as a grey picture, white at its peak."""
        return (np.exp(self.distance(image) / -2) * 255).astype(np.uint8)


def _load(name: str) -> SkinModel:
    with np.load(ASSETS / "papers.npz") as saved:
        return SkinModel(*(saved[f"{name}_{part}"] for part in ("weights", "means", "covariances")))


@cache
def skin_gaussian() -> SkinModel:
    return _load("gaussian")


@cache
def skin_mixture() -> SkinModel:
    return _load("mixture")


def working_copy(picture: Picture) -> tuple[float, Image]:
    """The small picture that masks are made from, and its scale."""
    scale = WORKING_SIDE / max(picture.width, picture.height)
    return scale, picture.scaled(scale)


def fill_holes(mask: Image) -> Image:
    outlines, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(mask.copy(), outlines, -1, (255,), cv2.FILLED)


def regions(mask: Image) -> Iterator[tuple[Box, Image]]:
    """The largest connected regions of a mask: each one's box, and its own pixels within that box."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    for label in 1 + np.argsort(-statistics[1:, cv2.CC_STAT_AREA])[:MAX_REGIONS]:
        if statistics[label, cv2.CC_STAT_AREA] >= MIN_REGION * mask.size:
            box = Box(*statistics[label, :4].tolist())
            yield box, (labels[box.slices] == label).astype(np.uint8)


def head_mask(shape: tuple[int, ...], head: Box) -> Image:
    """An oval over a face whose place is known, to stand in for the foreground."""
    mask = np.zeros(shape[:2], np.uint8)
    oval = (head.centre.real, head.centre.imag), (head.width * 1.05, head.height * 1.2), 0
    return cv2.ellipse(mask, oval, (255,), cv2.FILLED)
