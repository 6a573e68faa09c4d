"""Whole visits to the challenge, on a made-up clock: as head positions alone, or as frames."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Protocol

from recognition.arrays import Image
from recognition.challenge import Challenge, Plan, Pose
from recognition.head_check import HeadCheck
from recognition.picture import Picture
from recognition.tracking import Tracker

ATTEMPTS, REST_SECONDS, UNNAMED_SECONDS = 3, 1.5, 5  # as the site has them
MAX_VISIT_SECONDS = 60
FRAME_SECONDS = 0.1


class Actor(Protocol):
    def read(self, now: float, prompt: str | None) -> None: ...

    def pose(self, now: float) -> str: ...


@dataclass
class Recording:
    """It holds still, then makes one possible sequence, in a loop. No move is early or late, whatever the waits."""

    moves: list[str]
    hold: float
    offset: float = 0
    neutral: float = 3.0

    @classmethod
    def best_for(cls, plan: Plan, random: Random) -> "Recording":
        """Sequences that begin with a nod are a little likelier than the others."""
        recording = cls(["up", "left", "down", "right", "up", "left"][: plan.moves], plan.max_wait + 0.25)
        recording.offset = random.uniform(0, recording.seconds)
        return recording

    @property
    def seconds(self) -> float:
        return self.neutral + self.hold * len(self.moves)

    def read(self, now: float, prompt: str | None) -> None:
        pass

    def pose(self, now: float) -> str:
        moving_for = (now + self.offset) % self.seconds - self.neutral
        return self.moves[int(moving_for / self.hold)] if moving_for >= 0 else "ahead"


def visit(
    plan: Plan, actor: Actor, random: Random, interval: float = FRAME_SECONDS, delay: float = 0.0
) -> float | None:
    """The seconds until it passed, if it did. `delay` is the most that the link adds to a frame, each way."""
    now = 0.0
    for _ in range(ATTEMPTS):
        challenge = Challenge(plan, random)
        while not challenge.failure and now < MAX_VISIT_SECONDS:
            arrived = now + random.uniform(0, delay)
            challenge.step(arrived, Pose(actor.pose(now)))
            if challenge.has_passed:
                return arrived
            answered = arrived + random.uniform(0, delay)
            actor.read(answered, challenge.prompt)
            now = max(now + interval, answered)
        actor.read(now, "ahead")
        now += REST_SECONDS
    return None


def filmed_visit(plan: Plan, actor: Actor, random: Random, tracker: Tracker, poses: Mapping[str, Image]) -> bool:
    """The same with real frames, ten a second."""
    now, challenged = 0.0, set()
    for _ in range(ATTEMPTS):
        check = HeadCheck(Challenge(plan, random))
        last_named = now
        while not check.challenge.failure and now - last_named < UNNAMED_SECONDS and now < MAX_VISIT_SECONDS:
            frame = Picture.of(poses[actor.pose(now)])
            must_recognise = challenged if check.challenge.is_confirming else set()
            for track in tracker.step(frame, must_recognise=must_recognise, challenged=challenged):
                if track.person:
                    check.add(now, frame, track.face)
                    last_named, challenged = now, {track.id}
                elif track.resembles:
                    check.add_resembling(now, frame, track.face)
            if check.has_passed:
                return True
            actor.read(now, check.challenge.prompt)
            now += FRAME_SECONDS
        actor.read(now, "ahead")
        now += REST_SECONDS
    return False
