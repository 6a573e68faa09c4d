"""Finders turn a picture into faces."""

from typing import Protocol

from recognition.faces import Box, Face
from recognition.picture import Picture
from recognition.trace import Trace


class Watcher(Protocol):
    """A finder's memory of one camera."""

    def see(self, frame: Picture, trace: Trace | None = None) -> list[Face]: ...

    def skip(self, frames: int) -> None:
        """The camera held back this many frames."""

    def relearn(self) -> None:
        """Take the next frames as the empty scene."""


class Finder(Protocol):
    def find(self, picture: Picture, trace: Trace | None = None) -> list[Face]:
        """Every face in a still picture."""

    def locate(self, picture: Picture, known: Box) -> Face | None:
        """The face in a stored photo, whose place is known. For enrolment only."""

    def watch(self) -> Watcher: ...
