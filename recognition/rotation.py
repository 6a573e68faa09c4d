"""Photos that lie on their side or are upside down, with no EXIF tag to say so."""

from dataclasses import dataclass

import numpy as np

from recognition.arrays import Image
from recognition.faces import Box, Face, Square
from recognition.picture import Picture


@dataclass(frozen=True)
class Rotation:
    """Maps places from one picture into another, which is the first turned clockwise by quarters."""

    quarter_turns: int
    old_centre: complex
    new_centre: complex

    def point(self, point: complex) -> complex:
        return (point - self.old_centre) * 1j**self.quarter_turns + self.new_centre

    def square(self, square: Square) -> Square:
        return Square(self.point(square.centre), square.side * 1j**self.quarter_turns)

    def box(self, box: Box) -> Box:
        width, height = (box.height, box.width) if self.quarter_turns % 2 else (box.width, box.height)
        return Box.around(self.point(box.centre), width, height)

    def face(self, face: Face) -> Face:
        points = [self.point(complex(x, y)) for x, y in face.landmarks]
        landmarks = np.array([(point.real, point.imag) for point in points])
        return Face(self.box(face.box), landmarks, face.confidence, (face.quarter_turns + self.quarter_turns) % 4)


class UprightView(Picture):
    """How a picture looks once its clockwise `quarter_turns` are undone.

    Only the parts that are read get turned, because a copy of a large photo would double its memory.
    """

    def __init__(self, original: Picture, quarter_turns: int) -> None:
        size = original.width, original.height
        super().__init__(*(size[::-1] if quarter_turns % 2 else size))
        self._original, self._quarter_turns = original, quarter_turns
        self.to_original = Rotation(quarter_turns, self.box.centre, original.box.centre)
        self.from_original = Rotation(-quarter_turns, original.box.centre, self.box.centre)

    def scaled(self, scale: float, *, grey: bool = False, within: Box | None = None) -> Image:
        return self._upright(self._original.scaled(scale, grey=grey, within=self.to_original.box(within or self.box)))

    def cut(self, square: Square, size: int, *, grey: bool = False) -> Image:
        return self._original.cut(self.to_original.square(square), size, grey=grey)

    def _make(self, halvings: int, grey: bool) -> Image:
        return self._upright(self._original.level(halvings, grey=grey))

    def _upright(self, image: Image) -> Image:
        return np.ascontiguousarray(np.rot90(image, self._quarter_turns))
