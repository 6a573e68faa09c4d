"""Names for the kinds of array that travel through the library."""

from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Image: TypeAlias = NDArray[Any]  # uint8: (height, width) if grey, (height, width, 3) if BGR


def unit(vectors: Array) -> Array:
    """Scale along the last axis to length one; a zero vector stays zero."""
    scaled: Array = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-9)
    return scaled


def standardised(image: Image) -> Array:
    """Zero mean and unit spread, which removes brightness and contrast."""
    mean, spread = cv2.meanStdDev(image)
    values = np.subtract(image, mean.item(), dtype=np.float32)
    values /= spread.item() + 1
    return np.asarray(values)
