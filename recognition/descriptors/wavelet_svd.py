"""Paper 2's features: a three-level wavelet decomposition, the DCT, and singular values at several scales."""

import cv2
import numpy as np
import pywt

from recognition.arrays import Array, Image, standardised, unit
from recognition.descriptors.pixels import as_picture, cropped_face, normalised_face
from recognition.faces import Face
from recognition.picture import Picture

SIZE = 128
WAVELET, LEVELS = "db2", 3
DCT_BAND = 22  # coefficients are kept where the two frequencies add up to less
BLOCKS_PER_SIDE = (1, 2, 4, 8)
VALUES_PER_BLOCK = 3
SINGULAR_WEIGHT = 6.5  # gives both kinds of feature the same spread over a population


def decompose(image: Array, levels: int = LEVELS) -> list[Array]:
    bands: list[Array] = pywt.wavedec2(image, WAVELET, mode="periodization", level=levels)
    return bands


def low_frequencies(low_band: Array) -> Array:
    kept: Array = cv2.dct(low_band)[np.indices(low_band.shape).sum(axis=0) < DCT_BAND]
    return kept


def singular_values(image: Array) -> Array:
    """The largest singular values of each block, at each scale. Those of the whole face alone say too little."""
    features = []
    for count in BLOCKS_PER_SIDE:
        side = len(image) // count
        blocks = image.reshape(count, side, count, side).swapaxes(1, 2)
        features.append(np.linalg.svd(blocks, compute_uv=False)[..., :VALUES_PER_BLOCK].ravel() / side)
    return np.sqrt(np.concatenate(features))


def bands_picture(picture: Picture, face: Face) -> Image:
    """The paper's figure 5."""
    low, *details = decompose(normalised_face(picture, face, SIZE))
    sheet = as_picture(low, len(low))
    for level in details:
        across, down, diagonal = (as_picture(np.abs(band), len(band)) for band in level)
        sheet = np.block([[sheet, down], [across, diagonal]])
    return sheet


class WaveletSvdDescriptor:
    def describe(self, picture: Picture, face: Face) -> Array:
        frequencies = low_frequencies(decompose(normalised_face(picture, face, SIZE))[0])
        # Lifted above zero, a block's first singular value is its brightness and the next ones are its texture.
        grey = standardised(cropped_face(picture, face, SIZE)) + 3
        values = singular_values(decompose(grey, LEVELS - 1)[0])
        return unit(np.concatenate([unit(frequencies), SINGULAR_WEIGHT * unit(values)])).astype(np.float32)
