"""A regression from a rough square to five landmarks, which also says whether a face is there at all."""

import math

from recognition.arrays import Array, standardised
from recognition.faces import STANDARD_LANDMARKS, Box, Face, Square
from recognition.network import ASSETS, Network
from recognition.picture import Picture

SIZE = 48
EXTENT = 1.2
OUTPUT_SCALE = 0.1
BOX_WIDTH, BOX_HEIGHT, BOX_DROP = 0.73, 0.975, 0.09  # in sides of the square


def face_at(landmarks: Array, confidence: float) -> Face:
    """The box lies where YuNet's does on average: a little low, and away from a turned nose."""
    rough = Face(Box(0, 0, 0, 0), landmarks)
    centre = rough.square.part(1, complex(-0.4 * max(min(rough.turn, 0.5), -0.5), BOX_DROP)).centre
    side = abs(rough.square.side)
    return Face(Box.around(centre, BOX_WIDTH * side, BOX_HEIGHT * side), landmarks, confidence)


def square_of_box(box: Box) -> Square:
    """Roughly, and for an upright face."""
    side = (box.width + box.height) / (BOX_WIDTH + BOX_HEIGHT)
    return Square(box.centre - BOX_DROP * side * 1j, side)


class LandmarkRegression:
    def __init__(self) -> None:
        self._network = Network(ASSETS / "landmarks.onnx")

    def fit(self, picture: Picture, square: Square) -> Face:
        crop = standardised(picture.cut(square.part(EXTENT), SIZE, grey=True))
        output = self._network(crop[None, None])[0]
        landmarks = square.to_picture(STANDARD_LANDMARKS + output[1:].reshape(5, 2) * OUTPUT_SCALE)
        return face_at(landmarks, 0.5 + math.tanh(output[0] / 2) / 2)
