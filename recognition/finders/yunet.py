"""YuNet, from the OpenCV Zoo."""

import cmath
from pathlib import Path

import cv2
import numpy as np

from recognition.arrays import Image
from recognition.faces import Box, Face, Square
from recognition.finders.builtin import BuiltinFinder
from recognition.finders.scanning import ScanningFinder
from recognition.network import Copies, read_onnx
from recognition.picture import Picture

SMALLEST_SEEN = 20  # pixels of face width that a scan needs
CLOSE_UP = 128
CLOSE_UP_EXTENT = 1.4
PROPOSED, SURE = 0.5, 0.8
MIN_LEAN = 0.2  # radians


def _load(weights: Path) -> cv2.FaceDetectorYN:
    no_config = np.empty(0, np.uint8)
    return cv2.FaceDetectorYN.create("onnx", read_onnx(weights), no_config, (CLOSE_UP, CLOSE_UP), PROPOSED)


def _leans(square: Square) -> bool:
    return abs(cmath.phase(square.side)) > MIN_LEAN


class _Detector:
    def __init__(self, weights: Path) -> None:
        self._copies = Copies(lambda: _load(weights))

    def __call__(self, image: Image) -> list[Face]:
        with self._copies.borrowed() as detector:
            detector.setInputSize((image.shape[1], image.shape[0]))
            rows = detector.detect(image)[1]
        if rows is None:
            return []
        return [Face(Box(*row[:4].tolist()), row[4:14].reshape(5, 2), float(row[14])) for row in rows]


class YuNetFinder(ScanningFinder):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        # One for each input size, because changing the size plans the network anew.
        self._wide, self._close = _Detector(weights), _Detector(weights)
        self._builtin = BuiltinFinder()

    def scan(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        scale = SMALLEST_SEEN / smallest
        faces = self._wide(picture.scaled(scale, within=within))
        return [face.moved(1 / scale, complex(within.x, within.y)).square for face in faces]

    def scan_still(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        """YuNet misses a leaning face, or takes it for more upright than it is, so our own finder shows it those."""
        proposed = (square for square in self._builtin.scan(picture, within, smallest) if _leans(square))
        confirmed = filter(None, (self._builtin.confirm(picture, square) for square in proposed))
        return [face.square for face in confirmed if _leans(face.square)] + self.scan(picture, within, smallest)

    def confirm(self, picture: Picture, square: Square) -> Face | None:
        """Look again at an upright crop, where YuNet places landmarks best."""
        view = square.part(CLOSE_UP_EXTENT)
        middle = complex(CLOSE_UP, CLOSE_UP) / 2
        faces = self._close(picture.cut(view, CLOSE_UP))
        face = min(faces, key=lambda face: abs(face.box.centre - middle), default=None)
        if face is None or face.confidence < SURE or abs(face.box.centre - middle) > CLOSE_UP / 3:
            return None
        box = face.box.scaled(abs(view.side) / CLOSE_UP)
        centre = view.part(1, (face.box.centre - middle) / CLOSE_UP).centre
        return Face(
            Box.around(centre, box.width, box.height), view.to_picture(face.landmarks / CLOSE_UP), face.confidence
        )

    def follow(self, picture: Picture, face: Face) -> Face | None:
        """YuNet also knows profiles and covered faces, which the regression loses."""
        return super().follow(picture, face) or self.confirm(picture, face.square)
