"""Our own finder: the learned template proposes, the landmark regression places, and the verifier confirms."""

from recognition.arrays import standardised
from recognition.faces import Box, Face, Square
from recognition.finders.landmarks import BOX_WIDTH, EXTENT, SIZE
from recognition.finders.learned_template import LearnedTemplate
from recognition.finders.scanning import ScanningFinder
from recognition.network import ASSETS, Network
from recognition.picture import Picture

# Odds are logarithms. A photo gets no second chance, so weaker proposals are tried in it than in a live frame.
MIN_TEMPLATE_ODDS, MIN_TEMPLATE_ODDS_IN_STILLS = 0, -1
MIN_VERIFIER_ODDS = 4
# The regression's confidence. In a live frame it must be sure, since it has to follow the face from then on.
WORTH_A_SECOND_LOOK = 0.3
MIN_CONFIDENCE, MIN_CONFIDENCE_IN_STILLS = 0.97, 0.5


class BuiltinFinder(ScanningFinder):
    def __init__(self) -> None:
        super().__init__()
        self._template = LearnedTemplate()
        self._verifier = Network(ASSETS / "verifier.onnx")

    def scan(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        return self._template.propose(picture, within, smallest / BOX_WIDTH, MIN_TEMPLATE_ODDS)

    def scan_still(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        return self._template.propose(picture, within, smallest / BOX_WIDTH, MIN_TEMPLATE_ODDS_IN_STILLS)

    def confirm(self, picture: Picture, square: Square) -> Face | None:
        return self._verified(picture, square, MIN_CONFIDENCE)

    def confirm_still(self, picture: Picture, square: Square) -> Face | None:
        return self._verified(picture, square, MIN_CONFIDENCE_IN_STILLS)

    def _verified(self, picture: Picture, square: Square, min_confidence: float) -> Face | None:
        face = self.landmarks.fit(picture, square)
        if face.confidence < WORTH_A_SECOND_LOOK:
            return None
        face = self.landmarks.fit(picture, face.square)
        if face.confidence < min_confidence:
            return None
        crop = standardised(picture.cut(face.square.part(EXTENT), SIZE, grey=True))
        return face if self._verifier(crop[None, None])[0, 0] >= MIN_VERIFIER_ODDS else None
