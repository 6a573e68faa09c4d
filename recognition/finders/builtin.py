"""Our own finder: the learned template proposes, and the landmark regression confirms."""

from recognition.faces import Box, Face, Square
from recognition.finders.landmarks import BOX_WIDTH
from recognition.finders.learned_template import LearnedTemplate
from recognition.finders.scanning import ScanningFinder
from recognition.picture import Picture

LEAST_TEMPLATE_ODDS = -0.5
WORTH_A_SECOND_LOOK = 0.3
SURE = 0.97


class BuiltinFinder(ScanningFinder):
    def __init__(self) -> None:
        super().__init__()
        self._template = LearnedTemplate()

    def scan(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        return self._template.propose(picture, within, smallest / BOX_WIDTH, LEAST_TEMPLATE_ODDS)

    def confirm(self, picture: Picture, square: Square) -> Face | None:
        face = self.landmarks.fit(picture, square)
        if face.confidence < WORTH_A_SECOND_LOOK:
            return None
        face = self.landmarks.fit(picture, face.square)
        return face if face.confidence >= SURE else None
