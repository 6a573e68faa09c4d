"""SFace, from the OpenCV Zoo."""

from pathlib import Path

import cv2

from recognition.arrays import Array, unit
from recognition.faces import Face
from recognition.network import Network
from recognition.picture import Picture

SIZE = 112


class SFaceDescriptor:
    def __init__(self, weights: Path) -> None:
        from recognition.zoo import sface  # slow to import

        self._network = Network(sface.rewritten(weights))

    def describe(self, picture: Picture, face: Face) -> Array:
        return unit(self._network(cv2.dnn.blobFromImage(picture.cut(face.square, SIZE), swapRB=True))[0])
