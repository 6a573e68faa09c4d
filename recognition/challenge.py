"""A random sequence of head movements: what to ask for, when, and whether it was done. It has no clock of its own.

Each movement differs from the one before, and the first that the head makes decides. So whatever a recording shows, it
fits one sequence of about 4 x 3 x 3 x ..., and the time limits can be generous to slow links at no cost to that.
"""

from dataclasses import dataclass
from enum import StrEnum
from random import Random

OPENING_WAIT = (0.3, 0.5)  # seconds of holding still
FIRST_TIME_LIMIT = 4.0  # seconds; the first prompt must also be noticed and read
TIME_LIMIT = 2.5
MAX_FRAME_SECONDS = 0.25  # of a longer gap between frames, the rest is the link's or the server's fault
FRAMES_TO_CONFIRM = 2  # so that one bad fit neither passes nor fails anybody


class Pose(StrEnum):
    """The person's own left and right."""

    AHEAD = "ahead"
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"


SIDEWAYS = (Pose.LEFT, Pose.RIGHT)
MOVES = (*SIDEWAYS, Pose.UP, Pose.DOWN)


class Failure(StrEnum):
    WRONG_WAY = "wrong way"
    TOO_EARLY = "too early"
    TOO_LATE = "too late"
    GAVE_UP = "gave up"
    FLAT = "flat"


@dataclass(frozen=True)
class Plan:
    moves: int
    max_wait: float  # seconds between one movement and the next prompt; half of the time there is none


SHORT = Plan(moves=4, max_wait=0.3)
LONG = Plan(moves=6, max_wait=0.8)


class Challenge:
    """One attempt. Give `step` the head's pose in each frame, and show `prompt`, until it has passed or failed."""

    def __init__(self, plan: Plan, random: Random) -> None:
        self.plan, self._random = plan, random
        self.first_move = random.choice(MOVES)  # It can be replaced until it is asked for.
        self.prompt = Pose.AHEAD
        self.made: list[Pose] = []
        self.failure: Failure | None = None
        self._wait: float | None = random.uniform(*OPENING_WAIT)  # None while a movement is due
        self._elapsed = 0.0
        self._last_frame: float | None = None
        self._pose, self._frames_in_pose = Pose.AHEAD, 0
        self._stray: Pose | None = None
        self._sequence: list[Pose] = []

    @property
    def has_passed(self) -> bool:
        return len(self.made) == self.plan.moves

    @property
    def has_moved(self) -> bool:
        return bool(self.made or self._stray)

    @property
    def is_confirming(self) -> bool:
        """Whether the next frame may complete a movement."""
        return self._is_new(self._pose)

    def wait_again(self) -> None:
        """The head was not still while the prompt was "ahead". That costs nothing, since nothing was asked yet."""
        self._elapsed, self._last_frame = 0.0, None

    def step(self, now: float, pose: Pose) -> None:
        gap = 0.0 if self._last_frame is None else now - self._last_frame
        self._last_frame = now
        self._elapsed += gap if self._wait is not None else min(gap, MAX_FRAME_SECONDS)
        self._frames_in_pose = self._frames_in_pose + 1 if pose == self._pose else 1
        self._pose = pose

        if self.prompt == Pose.AHEAD and pose != Pose.AHEAD:
            self.wait_again()
        elif self._is_new(pose) and self._frames_in_pose >= FRAMES_TO_CONFIRM:
            self._judge(pose)
        elif self._wait is None and self._elapsed > (TIME_LIMIT if self.made else FIRST_TIME_LIMIT):
            self.failure = Failure.WRONG_WAY if self._stray else Failure.TOO_LATE

        is_running = not self.has_passed and not self.failure
        if is_running and self._wait is not None and self._elapsed >= self._wait:
            self.prompt, self._wait, self._elapsed = self._next_move(), None, 0.0

    def leave(self) -> None:
        """The person has gone. That is a failure only if they had begun to follow the prompts."""
        if self.made and not self.has_passed:
            self.failure = self.failure or Failure.GAVE_UP

    def _is_new(self, pose: Pose) -> bool:
        """Staying in the last movement's pose is always allowed, and so is looking ahead."""
        return pose not in (Pose.AHEAD, self._stray, *self.made[-1:])

    def _judge(self, move: Pose) -> None:
        if self._wait is not None:
            self.failure = Failure.TOO_EARLY
        elif move == self.prompt and not self._stray:
            self.made.append(move)
            self._wait, self._elapsed = self._random.uniform(-self.plan.max_wait, self.plan.max_wait), 0.0
        elif self.has_moved:
            self.failure = Failure.WRONG_WAY
        else:  # It cannot pass any more. But this may be someone turning to walk on, so it fails only if they stay.
            self._stray = move

    def _next_move(self) -> Pose:
        if not self.made:
            self._sequence = self._draw_sequence()
        return self._sequence[len(self.made)]

    def _draw_sequence(self) -> list[Pose]:
        """Only a sideways turn tells a head from a folded print, so every sequence has one."""
        while True:
            moves = [self.first_move]
            while len(moves) < self.plan.moves:
                moves.append(self._random.choice([move for move in MOVES if move != moves[-1]]))
            if set(moves) & set(SIDEWAYS):
                return moves
