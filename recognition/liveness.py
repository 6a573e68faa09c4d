"""Telling a head from a picture of one: only a head has a nose that stands out when it turns."""

import statistics
from collections import deque
from typing import Literal

Direction = Literal["left", "right"]  # the person's own, in a picture that is not mirrored

LEAST_SWING = 0.2  # eye distances
LEAST_TURN = 0.1  # from facing the camera, toward the side that was asked for
SMOOTHING = 5  # frames; a median, so that a bad fit or two prove nothing


class HeadTurn:
    """Give it `Face.turn` frame by frame, for as long as the face is known to be the same person's."""

    def __init__(self) -> None:
        self._recent: deque[float] = deque(maxlen=SMOOTHING)
        self._least, self._most = float("inf"), float("-inf")
        self.shown: set[Direction] = set()

    def add(self, turn: float) -> None:
        self._recent.append(turn)
        if len(self._recent) <= SMOOTHING // 2:
            return
        now = statistics.median(self._recent)
        self._least, self._most = min(self._least, now), max(self._most, now)
        if now - self._least >= LEAST_SWING and now >= LEAST_TURN:
            self.shown.add("left")
        if self._most - now >= LEAST_SWING and now <= -LEAST_TURN:
            self.shown.add("right")
