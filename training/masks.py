"""Drawing a cloth or surgical mask on a face."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from recognition.faces import Face
from recognition.picture import Picture

BLUE, WHITE, BLACK = (215, 190, 145), (238, 238, 238), (25, 25, 25)  # BGR
COLOURS = (BLUE, WHITE, BLACK, (185, 205, 150), (90, 50, 35), (130, 130, 130))
CHIN = 1.07  # Lengths are in sides of the aligned square, from its top left.
PLEATS = (0.7, 0.79, 0.88)


@dataclass(frozen=True)
class Mask:
    """By default, a surgical one."""

    colour: tuple[int, int, int] = BLUE
    top: float = 0.54
    width: float = 0.74
    roundness: float = 0.6  # from 0, a rectangle, to 1, an ellipse
    is_pleated: bool = True

    @classmethod
    def drawn(cls, random: Generator) -> Mask:
        top, width, roundness = random.uniform([0.5, 0.64, 0.1], [0.62, 0.8, 1])
        return cls(COLOURS[random.integers(len(COLOURS))], top, width, roundness, random.random() < 0.3)

    def on(self, picture: Picture, face: Face) -> Picture:
        angles = np.linspace(0, 2 * np.pi, 60)
        circle = np.column_stack([np.cos(angles), np.sin(angles)])
        outline = np.sign(circle) * np.abs(circle) ** self.roundness * [self.width / 2, (CHIN - self.top) / 2]
        folds = [np.array([[0.24, y], [0.5, y + 0.02], [0.76, y]]) for y in PLEATS if self.is_pleated]
        edge, *lines = (
            face.square.to_picture(points).round().astype(np.int32)
            for points in (outline + [0.5, (CHIN + self.top) / 2], *folds)
        )
        image, shadow = picture.level().copy(), [0.8 * part for part in self.colour]
        cv2.fillPoly(image, [edge], self.colour, cv2.LINE_AA)
        cv2.polylines(image, lines, False, shadow, max(round(face.box.width / 70), 1), cv2.LINE_AA)
        return Picture.of(image)
