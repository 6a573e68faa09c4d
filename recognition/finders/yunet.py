"""YuNet, from the OpenCV Zoo."""

import cmath
import math
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import Box, Face, Square
from recognition.finders.builtin import BuiltinFinder
from recognition.finders.landmarks import square_of_box
from recognition.finders.scanning import LIKELY_UPRIGHT, PLAINLY_UPRIGHT, ScanningFinder
from recognition.network import Network
from recognition.picture import Picture

SMALLEST_SEEN = 20  # pixels of face width that a scan needs
CLOSE_UP = 128
CLOSE_UP_EXTENT = 1.4
SUSPECTED, PROPOSED, SURE = 0.05, 0.5, 0.8
MIN_LEAN = 0.2  # radians
STRIDES = (8, 16, 32)  # pixels between the cells of each of its three grids
SAME_FACE = 0.3  # intersection over union


def _leans(square: Square) -> bool:
    return abs(cmath.phase(square.side)) > MIN_LEAN


@lru_cache(maxsize=16)
def _cells(height: int, width: int) -> Array:
    """The column, the row and the stride of each row of the network's output."""
    grids = ((np.mgrid[: height // stride, : width // stride].reshape(2, -1), stride) for stride in STRIDES)
    return np.vstack([np.column_stack([x, y, np.full(len(x), stride)]) for (y, x), stride in grids]).astype(np.float32)


class Detector:
    """It finds what OpenCV's `FaceDetectorYN` does, in any number of threads at once."""

    def __init__(self, weights: Path) -> None:
        from recognition.zoo import yunet  # slow to import

        self._network = Network(yunet.rewritten(weights, STRIDES))

    def __call__(self, image: Image, min_confidence: float = PROPOSED) -> list[Face]:
        height, width = (math.ceil(side / STRIDES[-1]) * STRIDES[-1] for side in image.shape[:2])
        padded = np.zeros((1, 3, height, width), np.float32)
        padded[0, :, : image.shape[0], : image.shape[1]] = image.transpose(2, 0, 1)
        rows = self._network(padded)[0]
        likely = np.flatnonzero(rows[:, 0] * rows[:, 1] >= min_confidence**2)
        if not len(likely):
            return []
        rows, cells = rows[likely], _cells(height, width)[likely]
        places, strides = cells[:, :2], cells[:, 2:]
        scores, sizes = np.sqrt(rows[:, 0] * rows[:, 1]), np.exp(rows[:, 4:6]) * strides
        boxes = np.hstack([(places + rows[:, 2:4]) * strides - sizes / 2, sizes])
        landmarks = (places[:, None] + rows[:, 6:].reshape(-1, 5, 2)) * strides[:, None]
        kept = cv2.dnn.NMSBoxes(boxes.astype(np.int32).tolist(), scores.tolist(), 0, SAME_FACE)
        return [Face(Box(*boxes[index].tolist()), landmarks[index], float(scores[index])) for index in kept]


class YuNetFinder(ScanningFinder):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self._detect = Detector(weights)
        self._builtin = BuiltinFinder()

    def scan(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        return [face.square for face in self._scan(picture, within, smallest, PROPOSED)]

    def scan_still(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        """YuNet misses a leaning face, or takes it for more upright than it is, so our own finder shows it those.

        That search is left out if all that YuNet so much as suspects is a plainly upright face.
        """
        suspected = self._scan(picture, within, smallest, SUSPECTED)
        proposed = [face.square for face in suspected if face.confidence >= PROPOSED]
        if suspected and all(self._is_sure_and_upright(picture, face) for face in suspected):
            return proposed
        ours = (square for square in self._builtin.scan(picture, within, smallest) if _leans(square))
        confirmed = filter(None, (self._builtin.confirm(picture, square) for square in ours))
        return [face.square for face in confirmed if _leans(face.square)] + proposed

    def _scan(self, picture: Picture, within: Box, smallest: float, min_confidence: float) -> list[Face]:
        scale = SMALLEST_SEEN / smallest
        faces = self._detect(picture.scaled(scale, within=within), min_confidence)
        return [face.moved(1 / scale, complex(within.x, within.y)) for face in faces]

    def _is_sure_and_upright(self, picture: Picture, face: Face) -> bool:
        if face.confidence < SURE:
            return False
        fitted = self.landmarks.fit(picture, face.square)
        return fitted.confidence >= LIKELY_UPRIGHT and not _leans(fitted.square)

    def confirm(self, picture: Picture, square: Square) -> Face | None:
        """Look again at an upright crop, where YuNet places landmarks best."""
        view = square.part(CLOSE_UP_EXTENT)
        middle = complex(CLOSE_UP, CLOSE_UP) / 2
        faces = self._detect(picture.cut(view, CLOSE_UP))
        face = min(faces, key=lambda face: abs(face.box.centre - middle), default=None)
        if face is None or face.confidence < SURE or abs(face.box.centre - middle) > CLOSE_UP / 3:
            return None
        box = face.box.scaled(abs(view.side) / CLOSE_UP)
        centre = view.part(1, (face.box.centre - middle) / CLOSE_UP).centre
        return Face(
            Box.around(centre, box.width, box.height), view.to_picture(face.landmarks / CLOSE_UP), face.confidence
        )

    def locate(self, picture: Picture, known: Box) -> Face | None:
        """The regression usually places the face from its box alone, which spares the scans."""
        rough = self.landmarks.fit(picture, square_of_box(known))
        face = self.confirm(picture, rough.square) if rough.confidence >= PLAINLY_UPRIGHT else None
        return face if face and face.box.overlap(known) > 0.5 else super().locate(picture, known)

    def follow(self, picture: Picture, face: Face) -> Face | None:
        """YuNet also knows profiles and covered faces, which the regression loses."""
        return super().follow(picture, face) or self.confirm(picture, face.square)
