"""Leading someone through a set of varied enrolment shots."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from recognition.arrays import Array
from recognition.faces import Face
from recognition.images import UnusableImageError
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.portraits import subject
from recognition.quality import Flaw, brightness_and_sharpness, flaw_of
from recognition.sameness import thumbnail_of

GOOD_WIDTH = 64  # pixels
GOOD_BRIGHTNESS = 50
PAUSE = 0.5  # seconds between shots
PATIENCE = 2.5  # after which any good frame will do: not everyone can turn, and not every camera shows it
STRANGER_CHANCE = 1e-3  # that someone else passes for the person in an earlier shot
SAME_SHOT = 0.85  # correlation between thumbnails


class Hint(StrEnum):
    """What the person should do next, or what is in the way."""

    NOBODY = "nobody"
    SEVERAL_PEOPLE = "several people"
    SOMEONE_ELSE = "someone else"
    AHEAD = "ahead"
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"
    SMILE = "smile"
    DONE = "done"


@dataclass(frozen=True)
class Pose:
    request: Hint
    min_turn: float = -0.12
    max_turn: float = 0.12


_AHEAD = Pose(Hint.AHEAD)
_LEFT = Pose(Hint.LEFT, 0.12, 0.45)
_RIGHT = Pose(Hint.RIGHT, -0.45, -0.12)
SHOTS = (_AHEAD, _LEFT, _LEFT, _RIGHT, _RIGHT, _AHEAD, Pose(Hint.UP), Pose(Hint.DOWN), Pose(Hint.SMILE))


@dataclass(frozen=True)
class Advice:
    faces: list[Face]
    hint: Hint | Flaw
    keep: bool = False


class Guide:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._watcher = pipeline, pipeline.finder.watch()
        self._projection = pipeline.population.projection()
        self._crowds = pipeline.population.crowds(self._projection).lenient
        self._thumbnails: list[Array] = []
        self._vectors: list[Array] = []
        self._asked_at: float | None = None

    @property
    def taken(self) -> int:
        return len(self._thumbnails)

    def step(self, frame: Picture, now: float) -> Advice:
        faces = self._watcher.see(frame)
        if self.taken == len(SHOTS):
            return Advice(faces, Hint.DONE)
        if hint := _obstacle(frame, faces):
            return Advice(faces, hint)
        self._asked_at = now if self._asked_at is None else self._asked_at
        face, pose, waited = subject(frame, faces), SHOTS[self.taken], now - self._asked_at
        thumbnail = thumbnail_of(frame, face)
        is_wanted = pose.min_turn <= face.turn <= pose.max_turn and all(
            thumbnail @ each < SAME_SHOT for each in self._thumbnails
        )
        if waited < (PAUSE if is_wanted else PATIENCE):
            return Advice(faces, pose.request)
        vector = self._projection(self._pipeline.descriptor.describe(frame, face))
        limit = self._pipeline.population.tail.exceeded(STRANGER_CHANCE)
        if self._vectors and self._crowds.scores(vector, np.array(self._vectors)).max() < limit:
            return Advice(faces, Hint.SOMEONE_ELSE)
        self._vectors.append(vector)
        self._thumbnails.append(thumbnail)
        self._asked_at = now
        return Advice(faces, SHOTS[self.taken].request if self.taken < len(SHOTS) else Hint.DONE, keep=True)


def _obstacle(frame: Picture, faces: list[Face]) -> Hint | Flaw | None:
    if not faces:
        return Hint.NOBODY
    face = max(faces, key=lambda face: face.box.area)
    if face.box.width < GOOD_WIDTH:
        return Flaw.SMALL
    if brightness_and_sharpness(frame, face)[0] < GOOD_BRIGHTNESS:
        return Flaw.DARK
    if flaw := flaw_of(frame, face):
        return flaw
    try:
        subject(frame, faces)
    except UnusableImageError:
        return Hint.SEVERAL_PEOPLE
    return None
