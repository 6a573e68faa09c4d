"""Asking for a head turn, and seeing that the same person makes it."""

import secrets
import time

from recognition.liveness import Direction, HeadTurn
from recognition.picture import Picture
from recognition.tracking import Track

SECONDS = 10  # after which it starts again, perhaps the other way
DIRECTIONS: tuple[Direction, ...] = ("left", "right")


class Challenge:
    def __init__(self, track: Track) -> None:
        self.direction = secrets.choice(DIRECTIONS)
        self.track = track.id
        self._turn = HeadTurn()
        self._deadline = time.monotonic() + SECONDS

    def applies_to(self, track: Track) -> bool:
        return track.id == self.track and time.monotonic() < self._deadline

    def is_met_by(self, frame: Picture, track: Track) -> bool:
        """Give it only frames in which the track was recognised afresh."""
        self._turn.add(frame, track.face)
        return self.direction in self._turn.shown
