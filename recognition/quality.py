"""Whether a face is good enough to name or to enrol."""

from enum import StrEnum

import cv2
import numpy as np

from recognition.causes import Cause
from recognition.faces import FEATURES_DROP, Face
from recognition.picture import Picture

MIN_WIDTH = 36  # pixels
MIN_IN_PICTURE = 0.75
MAX_TURN = 0.6  # eye distances; about 45 degrees
MIN_SHARPNESS = 0.3
MIN_BRIGHTNESS = 22


class Flaw(StrEnum):
    SMALL = "small"
    CUT_OFF = "cut off"
    TURNED = "turned"
    DARK = "dark"
    BLURRED = "blurred"

    @property
    def cause(self) -> Cause:
        """Why a photo with this flaw is refused."""
        return Cause[f"FACE_{self.name}"]


def brightness_and_sharpness(picture: Picture, face: Face) -> tuple[float, float]:
    """Sharpness is fine detail over coarse detail, so it depends on neither contrast nor skin tone."""
    crop = picture.cut(face.square.part(0.55, FEATURES_DROP), 32, grey=True).astype(np.float32)
    soft, softer = cv2.GaussianBlur(crop, (0, 0), 1), cv2.GaussianBlur(crop, (0, 0), 3)
    fine, coarse = (cv2.norm(a[2:-2, 2:-2], b[2:-2, 2:-2]) for a, b in ((crop, soft), (soft, softer)))
    return cv2.minMaxLoc(soft)[1], fine / (coarse + 1)


def flaw_of(picture: Picture, face: Face) -> Flaw | None:
    if face.box.width < MIN_WIDTH:
        return Flaw.SMALL
    if (face.box & picture.box).area < MIN_IN_PICTURE * face.box.area:
        return Flaw.CUT_OFF
    if abs(face.turn) > MAX_TURN:
        return Flaw.TURNED
    brightness, sharpness = brightness_and_sharpness(picture, face)
    if brightness < MIN_BRIGHTNESS:
        return Flaw.DARK
    return Flaw.BLURRED if sharpness < MIN_SHARPNESS else None
