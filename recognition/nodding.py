"""How far a head has been raised or lowered.

The five landmarks hardly show that. But the middle of a face is nearer to the camera than its sides, so it rises
further than they do. This measures the optical flow between two views, and how much of it follows a face's depth.
"""

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.liveness import SIZE, View

EYE_DISTANCE = 18.3  # pixels of a view
NOSE_TIP = (31.5, 32.7)
CURVATURE = 0.6  # the face falls back by this much at one eye distance from its middle
NOSE_HEIGHT, NOSE_RADIUS = 0.3, 0.24  # eye distances


def _depth_weights() -> Array:
    """(SIZE, SIZE) weights that give the share of a vertical flow that follows depth, and that no plane explains."""
    rows, columns = np.mgrid[:SIZE, :SIZE]
    x, y = (columns - NOSE_TIP[0]) / EYE_DISTANCE, (rows - NOSE_TIP[1]) / EYE_DISTANCE
    # From the brows to just under the nose: talking and smiling move what is below.
    upper_face = (abs(x) < 0.95) & (y > -1) & (y < 0.2)
    x, y = x[upper_face], y[upper_face]
    depth = NOSE_HEIGHT * np.exp(-(x**2 + y**2) / (2 * NOSE_RADIUS**2)) - CURVATURE * x**2
    plane_in_perspective = [np.ones_like(x), x, y, x * y, y**2]
    weights = np.zeros((SIZE, SIZE))
    weights[upper_face] = np.linalg.pinv(np.column_stack([depth, *plane_in_perspective]))[0]
    return weights / EYE_DISTANCE


_WEIGHTS = _depth_weights()


class NodGauge:
    """Compares views with one in which the head looks ahead. Use it on one thread at a time."""

    def __init__(self, ahead: View) -> None:
        self._ahead = _even_contrast(ahead.crop)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        self._flow.setFinestScale(0)
        self._flow.setGradientDescentIterations(12)

    def rise(self, view: View) -> float:
        """Roughly in radians, and negative for a lowered head."""
        flow = self._flow.calc(self._ahead, _even_contrast(view.crop), None)  # type: ignore[call-overload]
        return -float(np.vdot(_WEIGHTS, flow[..., 1]))


def _even_contrast(crop: Image) -> Image:
    """Optical flow assumes that a point keeps its brightness, which the light on a moving head does not allow."""
    values = crop.astype(np.float32)
    detail = values - cv2.GaussianBlur(values, (0, 0), 5)
    contrast = np.sqrt(cv2.GaussianBlur(detail**2, (0, 0), 7)) + 2
    return np.asarray(np.clip(128 + 45 * detail / contrast, 0, 255), np.uint8)
