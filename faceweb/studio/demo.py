"""One method, taught one face."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from recognition import methods
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.portraits import Portrait
from recognition.trace import Trace
from recognition.tracking import MIN_OVERLAP, Track, Tracker

LESSON_PHOTOS = 6
NAME = "You"
CHECKING_METHOD = "builtin"


@dataclass(frozen=True)
class Guess:
    track: Track
    is_unsure: bool  # the method names the face, and the check does not

    @property
    def person(self) -> str | None:
        return None if self.is_unsure else self.track.person


class Demo:
    """The papers' methods see the light and the room as much as the face, and one face cannot teach them which is
    which. So a network checks each name that they give. It can only cast doubt, and never names anyone for them.
    """

    def __init__(self, method: str, weights: Path | None) -> None:
        self.method = method
        self.tracker = Tracker(methods.load(method, weights))
        self._checker: Tracker | None = None

    def teach(self, portraits: Sequence[Portrait]) -> bool:
        """With none, it forgets. Returns whether it now knows a face."""
        knows_face = _teach(self.tracker, portraits)
        self._checker = None
        if knows_face and methods.METHODS[self.method].from_paper:
            self._checker = Tracker(methods.load(CHECKING_METHOD))
            _teach(self._checker, portraits)
        return knows_face

    def step(self, frame: Picture, trace: Trace | None = None) -> list[Guess]:
        tracks = self.tracker.step(frame, trace)
        checked = self._checker.step(frame) if self._checker else tracks
        confirmed = [track.face.box for track in checked if track.person]

        def is_confirmed(track: Track) -> bool:
            return any(box.overlap(track.face.box) > MIN_OVERLAP for box in confirmed)

        return [Guess(track, is_unsure=bool(track.person) and not is_confirmed(track)) for track in tracks]


def _teach(tracker: Tracker, portraits: Sequence[Portrait]) -> bool:
    described = (tracker.pipeline.describe_known(portrait.picture, portrait.box) for portrait in portraits)
    vectors = [vector for vector in described if vector is not None]
    tracker.use(Model.fit(tracker.pipeline.population, np.array(vectors), [NAME] * len(vectors)) if vectors else None)
    return bool(vectors)
