"""Following a camera's colours, so that one skin model serves a blue webcam, a yellow lamp and a pale video alike.

Only the skin masks see the corrected picture. A painted wall can pass for a cast, so both finders try
more than one correction.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import cv2
import numpy as np

from recognition.arrays import Image
from recognition.finders import skin

BURNT_OUT = 250  # such a pixel has lost its colour
MAX_GAIN = 1.4  # on one channel, up or down
NEARLY_SKIN = 5.5  # squared Mahalanobis distance; grey lies at about 7
PALER = 0.6  # of the saturation
NEUTRAL = 128

Correction: TypeAlias = Callable[[Image], Image]


def white_balanced(image: Image) -> Image:
    """Scale the channels so that the brighter half of the picture is grey on average."""
    luminance, has_colour = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.inRange(image, (0,) * 3, (BURNT_OUT,) * 3)
    if not has_colour.any():
        return image
    brighter = has_colour * (luminance >= np.median(luminance[has_colour > 0]))
    white = np.array(cv2.mean(image, brighter)[:3]) + 1
    return cv2.transform(image, np.diag(np.clip(white.mean() / white, 1 / MAX_GAIN, MAX_GAIN)))


def skin_centred(image: Image) -> Image:
    """Turn the hue and stretch the saturation until what is nearly skin lies at the skin model's mean. Grey stays."""
    model = skin.skin_gaussian()
    distance = model.distance(image)
    nearly = cv2.morphologyEx((distance < NEARLY_SKIN).astype(np.uint8), cv2.MORPH_OPEN, skin.KERNEL) > 0
    if nearly.mean() < skin.MIN_REGION:
        return image
    seen = np.average(skin.chrominance(image)[nearly], axis=0, weights=np.exp(distance[nearly] / -2))
    # With a colour as Cb + Cr j, one product turns and stretches it.
    change = complex(*model.means[0] - NEUTRAL) / complex(*seen - NEUTRAL)
    turn = np.array([[1, 0, 0], [0, change.real, change.imag], [0, -change.imag, change.real]])
    grey = np.array([0, NEUTRAL, NEUTRAL])
    colours = cv2.transform(cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb), np.column_stack([turn, grey - turn @ grey]))
    return cv2.cvtColor(colours, cv2.COLOR_YCrCb2BGR)


def without_cast(image: Image) -> Image:
    return skin_centred(white_balanced(image))


def paler(image: Image) -> Image:
    """For a camera with vivid colours, in which brown hair is nearer to the skin model than skin is."""
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return cv2.addWeighted(image, PALER, grey, 1 - PALER, 0)


def as_filmed(image: Image) -> Image:
    return image


class Corrections:
    """Chooses one correction for each frame of a camera, where a still picture can afford them all."""

    def __init__(self, corrections: Sequence[Correction]) -> None:
        self._corrections = corrections
        self._turn = self._last_good_turn = 0

    @property
    def current(self) -> Correction:
        return self._corrections[self._turn]

    def note(self, *, found_a_face: bool, is_empty: bool = False) -> None:
        """Keep the correction that works, and otherwise try the next. Whoever enters an empty scene gets the best."""
        if found_a_face:
            self._last_good_turn = self._turn
        else:
            self._turn = self._last_good_turn if is_empty else (self._turn + 1) % len(self._corrections)
