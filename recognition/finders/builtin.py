"""Our own finder: the learned template proposes, and the landmark regression confirms."""

from recognition.faces import Box, Face, Square
from recognition.finders.landmarks import BOX_WIDTH, LandmarkRegression
from recognition.finders.learned_template import LearnedTemplate
from recognition.finders.scanning import ScanningFinder
from recognition.picture import Picture

LEAST_TEMPLATE_ODDS = -0.5
WORTH_A_SECOND_LOOK = 0.3
SURE = 0.97
STILL_THERE = 0.7
SETTLED_SHIFT = 0.06  # in sides of the face


class BuiltinFinder(ScanningFinder):
    def __init__(self) -> None:
        self._template, self._landmarks = LearnedTemplate(), LandmarkRegression()

    def scan(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        return self._template.propose(picture, within, smallest / BOX_WIDTH, LEAST_TEMPLATE_ODDS)

    def confirm(self, picture: Picture, square: Square) -> Face | None:
        face = self._landmarks.fit(picture, square)
        if face.confidence < WORTH_A_SECOND_LOOK:
            return None
        face = self._landmarks.fit(picture, face.square)
        return face if face.confidence >= SURE else None

    def follow(self, picture: Picture, face: Face) -> Face | None:
        moved = self._landmarks.fit(picture, face.square)
        if abs(moved.square.centre - face.square.centre) > SETTLED_SHIFT * abs(face.square.side):
            moved = self._landmarks.fit(picture, moved.square)
        return moved if moved.confidence >= STILL_THERE and moved.box.overlap(picture.box) > 0.5 else None
