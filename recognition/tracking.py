"""Following faces from frame to frame, and deciding who each one is.

A look is one try at naming a face: describing it, and matching its vector. That is the costly step, so a track is
looked at only while it is unsettled, when its face starts to change, and now and then to be sure. Where the last look
was clear and a cheap check finds the face unchanged, that look counts again.
"""

import itertools
from collections import deque
from collections.abc import Container
from dataclasses import dataclass, field, replace

import numpy as np

from recognition.arrays import Array
from recognition.faces import Face
from recognition.liveness import HeadTurn
from recognition.matching.model import Match, Model
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.quality import Flaw, flaw_of
from recognition.sameness import Remembered, thumbnail_of
from recognition.trace import Stopwatch, Trace

LOOKS_TO_NAME = 2
LOOKS_TO_GIVE_UP = 3
LOOKS_REMEMBERED = 4
MAX_LOOKS_PER_FRAME = 4
FRAMES_TO_GIVE_UP = 8  # a face that passes for a moment, or was a finder's mistake, is no sighting
FRAMES_BETWEEN_CHECKS = 30
FRAMES_BETWEEN_TRIES = 3  # for a face that has no name
FRAMES_BETWEEN_DISTANT_TRIES = 8
FRAMES_UNSEEN = 4  # after which a track ends
NEAR_WIDTH = 56  # pixels; half of what the descriptor is given
NEARER = 1.3  # times as wide
MIN_OVERLAP = 0.4  # of one face's boxes in two frames

# Correlations between two thumbnails.
ALL_BUT_IDENTICAL, BARELY_CHANGED, SIMILAR, UNLIKE = 0.97, 0.9, 0.78, 0.45
UNCHANGED, PLAINLY_THE_SAME = 0.88, 0.65  # the cosine, and the score, between two looks
CLEAR_MARGIN = 0.1  # from the thresholds. A score that is nearer to them is worth taking again
# Shares of strangers, whose score against one person counts as a resemblance; and as possibly the same face.
RESEMBLING_STRANGERS, SAME_FACE_STRANGERS = 5e-3, 1e-2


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
    """A face, described and matched."""

    vector: Array
    projected: Array
    match: Match | None
    thumbnail: Array
    width: float  # of the face
    is_clear: bool  # its score is far from the thresholds, and its descriptor too costly to run again for nothing
    remembered: Remembered | None  # for the quick check, if it is a clear match

    @property
    def score(self) -> float:
        return self.match.score if self.match else 0.0


@dataclass(eq=False)
class _TrackState:
    """What is remembered of a track between frames."""

    id: int
    face: Face
    frames: int = 0
    unseen: int = 0
    since_look: int = 0
    since_described: int = 0  # by either descriptor
    thumbnail: Array | None = None  # at the last look. None asks for a fresh look at once
    min_likeness: float = SIMILAR  # to that thumbnail, for the name to stay
    look: _Look | None = None  # the last one
    best: _Look | None = None  # the look that was most like `person`
    drifted: bool = False  # from that look. It may be halfway through a slow swap, so it is watched closely
    matches: deque[Match] = field(default_factory=lambda: deque(maxlen=LOOKS_REMEMBERED))
    tries: int = 0
    person: str | None = None
    confirmed: bool = False  # whether the face still looks as it did when it last matched `person`
    resembles: bool = False  # whether this frame's look was at least somewhat like `person`
    is_challenged: bool = False
    flaw: Flaw | None = None
    turn: HeadTurn = field(default_factory=HeadTurn)

    @property
    def unknown(self) -> bool:
        return self.person is None and self.tries >= LOOKS_TO_GIVE_UP and self.frames >= FRAMES_TO_GIVE_UP

    @property
    def is_too_far_for_another_look(self) -> bool:
        """A distant face changes in every frame, but one that was nothing like a member does not until it is nearer."""
        look = self.look
        if self.person or self.thumbnail is None or look is None or not look.is_clear or look.remembered:
            return False
        has_come_nearer = self.face.box.width >= min(NEARER * look.width, NEAR_WIDTH)
        return not has_come_nearer and self.since_look < FRAMES_BETWEEN_DISTANT_TRIES


class Tracker:
    """One camera. With no model it follows faces and names nobody. With `liveness` it sets `Track.live`."""

    def __init__(self, pipeline: Pipeline, model: Model | None = None, *, liveness: bool = False) -> None:
        self.pipeline, self._judges_liveness = pipeline, liveness
        self.watcher = pipeline.finder.watch()
        self.stopwatch = Stopwatch()
        self._model, self._tail = model, pipeline.population.tail
        self._states: list[_TrackState] = []
        self._ids = itertools.count(1)

    def use(self, model: Model | None) -> None:
        """Change the model. Every face must earn its name again."""
        if model is not self._model:
            self._model = model
            self._states = [_TrackState(state.id, state.face, state.frames) for state in self._states]

    def skip(self, frames: int) -> None:
        """The camera held back this many frames. Checks and scans are due by time, so they count."""
        self.watcher.skip(frames)
        for state in self._states:
            state.since_look += frames
            state.since_described += frames

    def step(
        self,
        frame: Picture,
        trace: Trace | None = None,
        must_recognise: Container[int] = (),
        challenged: Container[int] = (),
    ) -> list[Track]:
        """The tracks in `must_recognise` are named only if they are recognised in this very frame.

        Those in `challenged` have been asked to move, and may then look unlike themselves. Such a track has no name
        meanwhile, but goes on unless it is recognised as someone else.
        """
        self.stopwatch = Stopwatch()
        with self.stopwatch.timing("find"):
            states = self._associate(self.watcher.see(frame, trace))
        if self._model is not None:
            for state in states:
                state.resembles, state.is_challenged = False, state.id in challenged
                if state.id in must_recognise:
                    state.thumbnail = None
            self._look_where_due(frame, states, self._model)
        self._states[: len(states)] = states
        return _one_track_per_person([self._report(frame, state) for state in states])

    def _look_where_due(self, frame: Picture, states: list[_TrackState], model: Model) -> None:
        """Those that have waited longest come first."""
        due = [state for state in states if self._is_due(frame, state, model)]
        due.sort(key=lambda state: -state.since_look)
        for state in due[:MAX_LOOKS_PER_FRAME]:
            states[states.index(state)] = self._look_at(frame, state, model)

    def _associate(self, faces: list[Face]) -> list[_TrackState]:
        """Give each face the state of the track that was nearest to it, or a new one."""
        seen = []
        for face in faces:
            state = max(self._states, key=lambda state: state.face.box.overlap(face.box), default=None)
            if state and state.face.box.overlap(face.box) > MIN_OVERLAP:
                self._states.remove(state)
            else:
                state = _TrackState(next(self._ids), face)
            if state.unseen:  # Anyone may have stepped in meanwhile.
                state.confirmed, state.thumbnail, state.turn = False, None, HeadTurn()
            state.face, state.unseen = face, 0
            state.frames += 1
            state.since_look += 1
            state.since_described += 1
            seen.append(state)
        for state in self._states:
            state.unseen += 1
        self._states = seen + [state for state in self._states if state.unseen < FRAMES_UNSEEN]
        return seen

    @staticmethod
    def _is_due(frame: Picture, state: _TrackState, model: Model) -> bool:
        likeness = 0 if state.thumbnail is None else thumbnail_of(frame, state.face) @ state.thumbnail
        state.confirmed &= bool(likeness >= state.min_likeness)
        if state.confirmed:
            return state.since_look >= FRAMES_BETWEEN_CHECKS
        if state.is_too_far_for_another_look:
            return False
        promising = bool(state.matches) and model.accepts(state.matches[-1])
        undecided = state.tries < LOOKS_TO_GIVE_UP
        if state.person or likeness < UNLIKE or (promising and undecided):
            return True
        worth_a_try = promising or undecided or likeness < SIMILAR
        return state.since_look >= (FRAMES_BETWEEN_TRIES if worth_a_try else FRAMES_BETWEEN_CHECKS // 2)

    def _look_at(self, frame: Picture, state: _TrackState, model: Model) -> _TrackState:
        """Returns the track's state or, if someone else has taken its place, a new one."""
        state.flaw = flaw_of(frame, state.face)
        if state.flaw:
            state.since_look, state.confirmed = 0, False
            return state
        thumbnail = thumbnail_of(frame, state.face)
        look = self._look_that_still_holds(frame, state, thumbnail) or self._fresh_look(frame, state, thumbnail, model)
        if self._is_someone_else(state, look, model):
            state = _TrackState(next(self._ids), state.face, frames=1)
        state.look, state.since_look = look, 0
        state.tries += 1
        if look.match:
            state.matches.append(look.match)
            state.person = state.person or self._agreed(list(state.matches), model)
        self._compare_with_person(state, look, model)
        if state.person and thumbnail @ look.thumbnail < BARELY_CHANGED:
            # The quick check allowed one step away from what was described. The next must be shorter, as they add up.
            state.thumbnail, state.min_likeness = thumbnail, BARELY_CHANGED
        else:
            state.thumbnail, state.min_likeness = look.thumbnail, ALL_BUT_IDENTICAL if state.drifted else SIMILAR
        return state

    def _look_that_still_holds(self, frame: Picture, state: _TrackState, thumbnail: Array) -> _Look | None:
        look = state.look
        if look is None or not look.is_clear or state.thumbnail is None or state.is_challenged:
            return None
        if state.drifted and look.match and look.match.nearest == state.person:  # It is watched closely.
            return None
        # Two people can have like thumbnails, so those stand in for a descriptor only briefly.
        is_recent = state.since_described < FRAMES_BETWEEN_CHECKS // 2
        if is_recent and not state.confirmed and thumbnail @ look.thumbnail >= BARELY_CHANGED:
            return look
        state.since_described = 0
        if state.person is None or look.remembered is None:
            return None
        with self.stopwatch.timing("describe"):
            return look if look.remembered.is_same(frame, state.face) else None

    def _fresh_look(self, frame: Picture, state: _TrackState, thumbnail: Array, model: Model) -> _Look:
        state.since_described = 0
        with self.stopwatch.timing("describe"):
            vector = self.pipeline.descriptor.describe(frame, state.face)
        with self.stopwatch.timing("match"):
            match, projected = model.match(vector), model.projection(vector)
        check = self.pipeline.quick_check
        is_hit, is_miss = _is_clear_hit(match, model), _is_clear_miss(match, model)
        remembered = check.remember(frame, state.face) if check and is_hit else None
        is_clear = check is not None and (is_hit or is_miss)
        return _Look(vector, projected, match, thumbnail, state.face.box.width, is_clear, remembered)

    def _compare_with_person(self, state: _TrackState, look: _Look, model: Model) -> None:
        """Set whether this look confirms the track's name, and whether it at least resembles that person."""
        state.confirmed = False
        is_nearest = look.match is not None and look.match.nearest == state.person
        if is_nearest and (state.best is None or look.score > state.best.score):
            state.best = look
        if state.person is None or state.best is None:
            return
        row = model.people.index(state.person)
        like_photos, like_best = model.scores(look.vector, row, np.array([model.means[row], state.best.projected]))
        state.resembles = bool(max(like_photos, like_best) >= self._tail.exceeded(RESEMBLING_STRANGERS))
        if look.match and is_nearest:
            # A turned head may fall short of the enrolled photos, yet plainly be the face of a moment ago.
            is_plainly_the_same = bool(like_best >= max(model.thresholds.live, PLAINLY_THE_SAME))
            state.confirmed = model.accepts(look.match) or is_plainly_the_same
            state.drifted = bool(state.best.projected @ look.projected < UNCHANGED)
        if state.confirmed:
            state.tries = 0

    def _is_someone_else(self, state: _TrackState, look: _Look, model: Model) -> bool:
        if state.person and look.match and model.accepts(look.match):
            return look.match.nearest != state.person
        if state.person and state.is_challenged:
            return False
        if state.person and state.tries >= LOOKS_TO_GIVE_UP:
            return True
        if state.look is None or state.look is look:
            return False
        return bool(
            model.crowds.scores(look.projected, state.look.projected) < self._tail.exceeded(SAME_FACE_STRANGERS)
        )

    @staticmethod
    def _agreed(matches: list[Match], model: Model) -> str | None:
        """The last looks must each pass as a photo would, and all remembered ones must average the live threshold."""
        latest = matches[-LOOKS_TO_NAME:]
        person = latest[-1].nearest
        if len(latest) < LOOKS_TO_NAME or not all(model.accepts(match) and match.nearest == person for match in latest):
            return None
        return person if np.mean([match.score for match in matches]) >= model.thresholds.live else None

    def _report(self, frame: Picture, state: _TrackState) -> Track:
        if self._judges_liveness and not state.turn.shown:
            state.turn.add(frame, state.face)
        person = state.person if state.confirmed else None
        match = state.matches[-1] if state.matches else None
        return Track(
            id=state.id,
            face=state.face,
            person=person,
            settled=bool(person) or state.unknown,
            match=match,
            flaw=state.flaw,
            live=bool(state.turn.shown),
            resembles=state.person if state.resembles and not person else None,
        )


def _one_track_per_person(tracks: list[Track]) -> list[Track]:
    """Of two faces with one name, the one with the lower score loses it."""
    worst_first = sorted(tracks, key=lambda track: track.match.score if track.match else 0)
    best = {track.person: track for track in worst_first}
    return [
        track if track.person is None or best[track.person] is track else replace(track, person=None, settled=False)
        for track in tracks
    ]


def _is_clear_hit(match: Match | None, model: Model) -> bool:
    return match is not None and model.accepts(match) and match.score >= model.thresholds.live + CLEAR_MARGIN


def _is_clear_miss(match: Match | None, model: Model) -> bool:
    return match is None or match.score <= model.thresholds.photo - CLEAR_MARGIN
