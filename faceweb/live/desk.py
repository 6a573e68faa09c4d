"""What happens to a member whom a camera has named. That depends on whether anyone is watching."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from faceweb.live.trackers import Detection
from faceweb.live.visits import Visit
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.tracking import Track


class Desk:
    """This one checks nobody in, as befits a program's key. No method waits for the database."""

    @property
    def challenged(self) -> dict[int, bool]:
        """The tracks that have been asked to move, and whether the next frame must recognise each afresh."""
        return {}

    def see(self, detections: list[Detection]) -> None:
        """All the faces of a frame, before any of them is received."""

    def receive(self, visit: Visit, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        """Returns what to tell the camera about this face: a challenge, or the mark once it is committed."""
        return {}

    def receive_unnamed(self, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        """The same for a face that has no name in this frame."""
        return {}

    def greeting(self, language: str) -> dict[str, Any] | None:
        return None

    def choose(self, choice: str, now: datetime) -> None:
        """Someone tapped one of the greeting's choices."""

    def note_who_is_still_there(self) -> None:
        pass

    def end_visits(self, visits: Collection[Visit]) -> None:
        pass
