"""The frames that wait for an answer, the most urgent first.

They are answered on the event loop itself, one at a time. Handing each to a thread and back costs a third more, and
Python would run only one of the two anyway. More cores are used by more processes.
"""

import asyncio
import heapq
import itertools
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

SMOOTHING = 0.05
STRAINED_SECONDS = 0.05
FORGET_SECONDS = 1


@dataclass(frozen=True, order=True)
class _Waiting:
    due: float
    number: int
    arrived: float = field(compare=False)
    answer: Callable[[], Awaitable[None]] = field(compare=False)


class FrameQueue:
    """Each camera has one frame in flight, so it never holds more frames than there are cameras."""

    def __init__(self) -> None:
        self._waiting: list[_Waiting] = []
        self._numbers = itertools.count()
        self._answering: asyncio.Task[None] | None = None
        self._usual_wait = self._last_answer = 0.0

    @property
    def usual_wait(self) -> float:
        """The seconds for which recent frames waited."""
        return self._usual_wait if time.monotonic() - self._last_answer < FORGET_SECONDS else 0

    @property
    def is_strained(self) -> bool:
        return self.usual_wait > STRAINED_SECONDS

    def put(self, answer: Callable[[], Awaitable[None]], patience: float) -> None:
        """For `patience` seconds, frames that arrive later may go first. `answer` must not raise."""
        now = time.monotonic()
        heapq.heappush(self._waiting, _Waiting(now + patience, next(self._numbers), now, answer))
        self._answering = self._answering or asyncio.create_task(self._answer_all())

    async def _answer_all(self) -> None:
        try:
            while self._waiting:
                first, now = heapq.heappop(self._waiting), time.monotonic()
                self._usual_wait = self.usual_wait + SMOOTHING * (now - first.arrived - self.usual_wait)
                self._last_answer = now
                await first.answer()
                if self._waiting:
                    await asyncio.sleep(0)  # Let the reply out, and pages and more urgent frames in.
        finally:
            self._answering = None


frames = FrameQueue()
