"""Noticing that a camera's picture has changed. static/js/motion.js does the same in a browser."""

import cv2
import numpy as np

from recognition.arrays import Image
from recognition.picture import Picture

SIDE = 40  # cells along the longer side
MIN_CHANGE = 10  # grey levels
MIN_CELLS = 2


def scale_for(frame: Picture) -> float:
    return SIDE / max(frame.width, frame.height)


def overview(frame: Picture) -> Image:
    """So small that a camera's noise averages out."""
    return frame.scaled(scale_for(frame), grey=True)


def changed_cells(before: Image | None, after: Image) -> Image:
    if before is None or before.shape != after.shape:
        return np.ones(after.shape, bool)
    return np.asarray(cv2.absdiff(before, after) > MIN_CHANGE)


def is_motion(cells: Image) -> bool:
    return bool(np.count_nonzero(cells) >= MIN_CELLS)
