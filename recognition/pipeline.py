"""A method, loaded and ready for still pictures."""

from dataclasses import dataclass, replace

from recognition.arrays import Array
from recognition.descriptors import Descriptor
from recognition.faces import Box, Face
from recognition.finders import Finder
from recognition.matching.model import Match, Model
from recognition.matching.population import Population
from recognition.picture import Picture
from recognition.quality import Flaw, flaw_of
from recognition.sameness import QuickCheck


@dataclass(frozen=True)
class Verdict:
    face: Face
    person: str | None = None  # None for "unknown"
    match: Match | None = None
    flaw: Flaw | None = None

    @property
    def score(self) -> float:
        return self.match.score if self.match else 0.0


@dataclass(frozen=True)
class Pipeline:
    finder: Finder
    descriptor: Descriptor
    population: Population
    quick_check: QuickCheck | None = None  # for a descriptor that is costly enough to need one

    def describe_known(self, picture: Picture, known: Box) -> Array | None:
        """The vector of an enrolled photo, or None if this method's finder cannot make out its face."""
        face = self.finder.locate(picture, known)
        return None if face is None else self.descriptor.describe(picture, face)

    def identify(self, picture: Picture, model: Model, faces: list[Face] | None = None) -> list[Verdict]:
        """Judge every face in a picture, or just the given ones. One person is never given to two faces."""
        verdicts = []
        for face in self.finder.find(picture) if faces is None else faces:
            match, flaw = model.match(self.descriptor.describe(picture, face)), flaw_of(picture, face)
            verdicts.append(
                Verdict(face, match.nearest if match and model.accepts(match) and not flaw else None, match, flaw)
            )
        best = {verdict.person: verdict for verdict in sorted(verdicts, key=lambda verdict: verdict.score)}
        return [verdict if best[verdict.person] is verdict else replace(verdict, person=None) for verdict in verdicts]
