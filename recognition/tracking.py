"""Following faces from frame to frame, and deciding who each one is.

Describing a face is the costly step, so a track is described only while it is unsettled, when it
starts to look different, and now and then to be sure.
"""

import itertools
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from recognition.arrays import Array, unit
from recognition.faces import Face
from recognition.liveness import HeadTurn
from recognition.matching.model import Match, Model
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.quality import Flaw, flaw_of
from recognition.trace import Stopwatch, Trace

LOOKS_TO_NAME = 2
LOOKS_TO_GIVE_UP = 3
LOOKS_REMEMBERED = 4
FRAMES_TO_GIVE_UP = 8  # a face that passes for a moment, or was a finder's mistake, is no sighting
FRAMES_BETWEEN_CHECKS = 30
FRAMES_BETWEEN_TRIES = 3  # for a face that has no name
FRAMES_UNSEEN = 4  # after which a track ends
VERY_SAME_LOOK, SAME_LOOK, OTHER_LOOK = 0.97, 0.78, 0.45  # correlation between two glances
UNCHANGED, PLAINLY_THE_SAME = 0.88, 0.65  # the cosine, and the score, between two looks
MAX_LOOKS_PER_FRAME = 4
RESEMBLING_STRANGERS = 5e-3  # the share of strangers whose score against one person counts as a resemblance


@dataclass(frozen=True)
class Track:
    """One face in one frame."""

    id: int
    face: Face
    person: str | None = None
    settled: bool = False  # on `person`, or on "unknown"
    match: Match | None = None
    flaw: Flaw | None = None
    live: bool = False  # it has shown a real head turn
    resembles: str | None = None  # whom it was named as, if in this frame it is like them but too little for a name


@dataclass(frozen=True)
class _Look:
    vector: Array
    score: float


@dataclass(eq=False)
class _Trail:
    """What is remembered of a track between frames."""

    id: int
    face: Face
    frames: int = 0
    unseen: int = 0
    since_look: int = 0
    glance: Array | None = None  # at the last look
    look: Array | None = None  # the last one, projected
    best: _Look | None = None  # the look that was most like `person`
    drifted: bool = False  # from that look. It may be halfway through a slow swap, so it is watched closely
    matches: deque[Match] = field(default_factory=lambda: deque(maxlen=LOOKS_REMEMBERED))
    tries: int = 0
    person: str | None = None
    vouched: bool = False  # whether the face still looks as it did when it last matched `person`
    resembles: bool = False  # whether this frame's look was at least somewhat like `person`
    is_challenged: bool = False
    flaw: Flaw | None = None
    turn: HeadTurn = field(default_factory=HeadTurn)

    @property
    def unknown(self) -> bool:
        return self.person is None and self.tries >= LOOKS_TO_GIVE_UP and self.frames >= FRAMES_TO_GIVE_UP


def glance_at(frame: Picture, face: Face) -> Array:
    """A tiny aligned picture, enough to notice that a face has changed."""
    crop = frame.cut(face.square.part(0.7, 0.12j), 32, grey=True).astype(np.float32)
    return unit((cv2.GaussianBlur(crop, (3, 3), 0) - cv2.blur(crop, (5, 5))).ravel())


class Tracker:
    """One camera. With no model it follows faces and names nobody. With `liveness` it sets `Track.live`."""

    def __init__(self, pipeline: Pipeline, model: Model | None = None, *, liveness: bool = False) -> None:
        self.pipeline, self._judges_liveness = pipeline, liveness
        self.watcher = pipeline.finder.watch()
        self.stopwatch = Stopwatch()
        self._model = model
        self._trails: list[_Trail] = []
        self._ids = itertools.count(1)

    def use(self, model: Model | None) -> None:
        """Change the model. Every face must earn its name again."""
        if model is not self._model:
            self._model = model
            self._trails = [_Trail(trail.id, trail.face, trail.frames) for trail in self._trails]

    def step(
        self, frame: Picture, trace: Trace | None = None, vigilant: Container[int] = (), challenged: Container[int] = ()
    ) -> list[Track]:
        """The tracks in `vigilant` are named only if they are recognised in this very frame.

        Those in `challenged` have been asked to move, and may then look unlike themselves. Such a track has no name
        meanwhile, but goes on unless it is recognised as someone else.
        """
        self.stopwatch = Stopwatch()
        with self.stopwatch.timing("find"):
            trails = self._continue(self.watcher.see(frame, trace))
        if self._model is not None:
            for trail in (trail for trail in trails if trail.id in vigilant):
                trail.glance = None
            for trail in trails:
                trail.resembles, trail.is_challenged = False, trail.id in challenged
            due = [trail for trail in trails if self._is_due(frame, trail, self._model)]
            for trail in sorted(due, key=lambda trail: -trail.since_look)[:MAX_LOOKS_PER_FRAME]:
                trails[trails.index(trail)] = self._look(frame, trail, self._model)
        self._trails[: len(trails)] = trails
        tracks = [self._report(frame, trail) for trail in trails]
        best = {track.person: track for track in sorted(tracks, key=lambda t: t.match.score if t.match else 0)}
        return [
            t if t.person is None or best[t.person] is t else replace(t, person=None, settled=False) for t in tracks
        ]

    def _continue(self, faces: list[Face]) -> list[_Trail]:
        """Give each face the trail that was nearest to it, or a new one."""
        seen = []
        for face in faces:
            trail = max(self._trails, key=lambda trail: trail.face.box.overlap(face.box), default=None)
            if trail and trail.face.box.overlap(face.box) > 0.4:
                self._trails.remove(trail)
            else:
                trail = _Trail(next(self._ids), face)
            if trail.unseen:  # Anyone may have stepped in meanwhile.
                trail.vouched, trail.glance, trail.turn = False, None, HeadTurn()
            trail.face, trail.unseen = face, 0
            trail.frames += 1
            trail.since_look += 1
            seen.append(trail)
        for trail in self._trails:
            trail.unseen += 1
        self._trails = seen + [trail for trail in self._trails if trail.unseen < FRAMES_UNSEEN]
        return seen

    @staticmethod
    def _is_due(frame: Picture, trail: _Trail, model: Model) -> bool:
        likeness = 0 if trail.glance is None else glance_at(frame, trail.face) @ trail.glance
        trail.vouched &= bool(likeness >= (VERY_SAME_LOOK if trail.drifted else SAME_LOOK))
        if trail.vouched:
            return trail.since_look >= FRAMES_BETWEEN_CHECKS
        promising = bool(trail.matches) and model.accepts(trail.matches[-1])
        undecided = trail.tries < LOOKS_TO_GIVE_UP
        if trail.person or likeness < OTHER_LOOK or (promising and undecided):
            return True
        worth_a_try = promising or undecided or likeness < SAME_LOOK
        return trail.since_look >= (FRAMES_BETWEEN_TRIES if worth_a_try else FRAMES_BETWEEN_CHECKS // 2)

    def _look(self, frame: Picture, trail: _Trail, model: Model) -> _Trail:
        """Returns the trail or, if someone else has taken its place, a new one."""
        trail.flaw = flaw_of(frame, trail.face)
        if trail.flaw:
            trail.since_look, trail.vouched = 0, False
            return trail
        with self.stopwatch.timing("describe"):
            vector = self.pipeline.descriptor.describe(frame, trail.face)
        with self.stopwatch.timing("match"):
            match, projected = model.match(vector), model.projection(vector)
        if self._is_someone_else(trail, projected, match, model):
            trail = _Trail(next(self._ids), trail.face, frames=1)
        trail.glance, trail.look, trail.since_look = glance_at(frame, trail.face), projected, 0
        trail.tries += 1
        if match:
            trail.matches.append(match)
            trail.person = trail.person or self._agreed(list(trail.matches), model)
        trail.vouched = False
        if match and match.nearest == trail.person:
            if trail.best is None or match.score > trail.best.score:
                trail.best = _Look(projected, match.score)
            # A turned head may fall short of the enrolled photos, yet plainly be the face of a moment ago.
            likeness = float(model.scores(vector, model.people.index(match.nearest), trail.best.vector))
            trail.vouched = model.accepts(match) or likeness >= max(model.thresholds.live, PLAINLY_THE_SAME)
            trail.drifted = bool(trail.best.vector @ projected < UNCHANGED)
        if trail.person and trail.best:
            row = model.people.index(trail.person)
            likeness = float(model.scores(vector, row, np.array([model.means[row], trail.best.vector])).max())
            trail.resembles = likeness >= self.pipeline.population.tail.exceeded(RESEMBLING_STRANGERS)
        trail.tries = 0 if trail.vouched else trail.tries
        return trail

    def _is_someone_else(self, trail: _Trail, projected: Array, match: Match | None, model: Model) -> bool:
        if trail.person and match and model.accepts(match):
            return match.nearest != trail.person
        if trail.person and trail.is_challenged:
            return False
        if trail.person and trail.tries >= LOOKS_TO_GIVE_UP:
            return True
        limit = self.pipeline.population.tail.exceeded(1e-2)
        return trail.look is not None and bool(model.crowds.scores(projected, trail.look) < limit)

    @staticmethod
    def _agreed(matches: list[Match], model: Model) -> str | None:
        """The last looks must each pass as a photo would, and all remembered ones must average the live threshold."""
        latest = matches[-LOOKS_TO_NAME:]
        person = latest[-1].nearest
        if len(latest) < LOOKS_TO_NAME or not all(model.accepts(match) and match.nearest == person for match in latest):
            return None
        return person if np.mean([match.score for match in matches]) >= model.thresholds.live else None

    def _report(self, frame: Picture, trail: _Trail) -> Track:
        if self._judges_liveness and not trail.turn.shown:
            trail.turn.add(frame, trail.face)
        person = trail.person if trail.vouched else None
        match = trail.matches[-1] if trail.matches else None
        return Track(
            trail.id,
            trail.face,
            person,
            bool(person) or trail.unknown,
            match,
            trail.flaw,
            bool(trail.turn.shown),
            trail.person if trail.resembles and not person else None,
        )
