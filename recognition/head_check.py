"""A challenge, judged from the frames of one face."""

from collections import deque
from itertools import pairwise

from recognition.challenge import SIDEWAYS, Challenge, Failure, Pose
from recognition.faces import Face
from recognition.liveness import FLAT, View, flatness, flatness_of_a_half, is_at_edge
from recognition.nodding import NodGauge
from recognition.picture import Picture

MIN_TURN, CLEAR_TURN = 0.12, 0.18  # eye distances from looking ahead; about 12 and 18 degrees
MIN_NOD = 0.14
FOLDED = 0.93  # as FLAT, for half a face, and as a share of how well two frames of a still face agree

# Until the first prompt, the face must look at the camera and stay where it is. Someone who walks past does not.
MAX_OPENING_TURN = 0.25
MAX_TURN_DRIFT = 0.08
MAX_DRIFT = 0.25  # face widths
MAX_GROWTH = 0.12


class Head:
    """Reads poses against views in which the head looked ahead and was still."""

    def __init__(self, still: list[View]) -> None:
        self._still, self._ahead = still, still[-1]
        self._nod = NodGauge(self._ahead)

    def pose(self, view: View) -> Pose:
        """Whichever is the further past its limit. A clear turn needs no optical flow, and would upset it."""
        turn = self.turn(view)
        rise = 0.0 if abs(turn) >= CLEAR_TURN else self.rise(view)
        sideways, upright = abs(turn) / MIN_TURN, abs(rise) / MIN_NOD
        if max(sideways, upright) < 1:
            return Pose.AHEAD
        if sideways > upright:
            return Pose.LEFT if turn > 0 else Pose.RIGHT
        return Pose.UP if rise > 0 else Pose.DOWN

    def turn(self, view: View) -> float:
        return view.turn - self._ahead.turn

    def rise(self, view: View) -> float:
        return self._nod.rise(view)

    def has_depth(self, turned: View) -> bool:
        """False if this sideways view could be of a flat or a folded picture."""
        pairs = (self._ahead, turned), (turned, self._ahead)
        if any(flatness(*pair) >= FLAT for pair in pairs):
            return False
        # A noisy camera lowers every correlation, a print's too.
        best_possible = max((flatness(*pair) for pair in pairwise(self._still)), default=1.0)
        return all(flatness_of_a_half(*pair) < FOLDED * best_possible for pair in pairs)


class HeadCheck:
    """Give it a face frame by frame, but only in frames where it is recognised as the same person."""

    def __init__(self, challenge: Challenge) -> None:
        self.challenge = challenge
        self._resting: Face | None = None
        self._still: deque[View] = deque(maxlen=3)
        self._head: Head | None = None
        self._furthest: dict[Pose, View] = {}
        self._unsure_moves = 0

    @property
    def has_passed(self) -> bool:
        return self.challenge.has_passed and not self.challenge.failure

    def add(self, now: float, picture: Picture, face: Face) -> None:
        if self._head is None:
            self._open(now, picture, face)
        elif is_at_edge(picture, face):
            self.challenge.step(now, Pose.AHEAD)
        else:
            self._follow(now, self._head, View.of(picture, face))

    def add_resembling(self, now: float, picture: Picture, face: Face) -> None:
        """A head that is turned far may be too unlike its photos for a name. Up to half of the movements may be so."""
        made = len(self.challenge.made)
        if self._head and self._unsure_moves < self.challenge.plan.moves // 2:
            self.add(now, picture, face)
            self._unsure_moves += len(self.challenge.made) - made

    def _open(self, now: float, picture: Picture, face: Face) -> None:
        is_usable = abs(face.turn) <= MAX_OPENING_TURN and not is_at_edge(picture, face)
        if not (is_usable and self._resting and _has_stayed(self._resting, face)):
            self._resting = face
            self._still.clear()
            self.challenge.wait_again()
        if is_usable:
            self._still.append(View.of(picture, face))
            self.challenge.step(now, Pose.AHEAD)
        if self.challenge.prompt != Pose.AHEAD:
            self._head = Head(list(self._still))

    def _follow(self, now: float, head: Head, view: View) -> None:
        pose = head.pose(view)
        self.challenge.step(now, pose)
        if pose in SIDEWAYS and self.challenge.made[-1:] == [pose]:
            self._furthest[pose] = max(view, self._furthest.get(pose, view), key=lambda each: abs(head.turn(each)))
        if self.challenge.has_passed and not any(map(head.has_depth, self._furthest.values())):
            self.challenge.failure = Failure.FLAT


def _has_stayed(before: Face, now: Face) -> bool:
    return (
        abs(now.turn - before.turn) <= MAX_TURN_DRIFT
        and abs(now.box.centre - before.box.centre) <= MAX_DRIFT * before.box.width
        and abs(now.box.width / before.box.width - 1) <= MAX_GROWTH
    )
