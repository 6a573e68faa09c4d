"""Fitting one small picture onto another."""

import cv2
import numpy as np

from recognition.arrays import Array


def fit_onto(pattern: Array, image: Array, start: Array, steps: int, blur: int = 1) -> tuple[float, Array]:
    """Improve a warp, affine (2, 3) or perspective (3, 3), and give its correlation: 0 if nothing like it fits."""
    pattern, image, warp = (np.array(each, np.float32, order="C") for each in (pattern, image, start))
    motion = cv2.MOTION_AFFINE if len(start) == 2 else cv2.MOTION_HOMOGRAPHY
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 2e-3)
    try:
        return cv2.findTransformECC(pattern, image, warp, motion, stop, np.ones(image.shape, np.uint8), blur)
    except cv2.error as error:
        if error.code != cv2.Error.StsNoConv:
            raise
        return 0.0, start
