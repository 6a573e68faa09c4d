"""How soon a camera's next frame is wanted, and how long it may be kept waiting."""

import time
from enum import Enum
from typing import Any

FRAME_MS = 100
SETTLED_MS = 1000  # well within the time after which a visit ends
EMPTY_MS = 8000  # well within the time after which a camera counts as having stopped
CLOSED_MS = 1000
SLOWING = 4  # Routine cameras are asked to leave this many times the queue's wait between frames, but at most:
MAX_STRAINED_MS = 400  # A face can still be followed across this gap.
EVENTFUL_SECONDS = 2  # after any news, in which more is likely: a mark, a greeting, an unknown face's crops


class Urgency(float, Enum):
    """The seconds for which a frame gives way to more urgent ones. So nobody waits for ever."""

    CHALLENGE = 0
    UNNAMED = 0.1
    ROUTINE = 0.3


class Pace:
    """It follows one camera's replies. docs/api.md gives the two fields' meaning."""

    def __init__(self) -> None:
        self.urgency = Urgency.UNNAMED
        self._news: object = None
        self._news_at = 0.0

    def advise(self, reply: dict[str, Any], *, is_looking: bool, usual_wait: float) -> dict[str, Any]:
        """The fields that tell the camera when to send its next frame. A busy server asks routine ones for fewer."""
        faces, now = reply["faces"], time.monotonic()
        self.urgency = min(map(_urgency, faces), default=Urgency.ROUTINE)
        news = [(face["track"], face["person_id"], face.get("mark")) for face in faces], reply.get("greeting")
        if news != self._news and (self._news or faces):
            self._news_at = now
        self._news = news
        if not is_looking:
            return _wanted(CLOSED_MS, EMPTY_MS)
        if self.urgency != Urgency.ROUTINE:
            return _wanted(FRAME_MS, FRAME_MS)
        soonest = max(FRAME_MS, min(round(SLOWING * 1000 * usual_wait), MAX_STRAINED_MS))
        if now - self._news_at < EVENTFUL_SECONDS:
            return _wanted(soonest, soonest)
        return _wanted(soonest, SETTLED_MS if faces or "greeting" in reply else EMPTY_MS)


def _urgency(face: dict[str, Any]) -> Urgency:
    if "challenge" in face:
        return Urgency.CHALLENGE
    # A face with a hint cannot be judged until it moves, and may be a poster on the wall.
    return Urgency.ROUTINE if face["settled"] or "hint" in face else Urgency.UNNAMED


def _wanted(soonest: int, when_still: int) -> dict[str, Any]:
    return {"next_frame_ms": soonest, "next_still_frame_ms": when_still}
