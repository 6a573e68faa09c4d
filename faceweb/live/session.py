"""What stands behind one socket, for as long as it is open."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from faceweb.live.pace import Urgency
from faceweb.live.visitor import Visitor
from recognition.images import Frame

Reply = dict[str, Any]
Value = TypeVar("Value")


class SharedQueries:
    """One look at the database for all of a process's cameras, in which they share what each would ask."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}

    def once(self, ask: Callable[..., Value], *about: Hashable) -> Value:
        if (ask, about) not in self._answers:
            self._answers[ask, about] = ask(*about)
        answer: Value = self._answers[ask, about]
        return answer


class Session(ABC):
    """`refresh` has a thread of its own. The other methods may run on the event loop, and must never wait."""

    is_guest = False
    label = ""  # for the status page
    urgency: Urgency | None = None  # of its next frame. With none, its frames may be slow, and are answered in a thread

    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor

    @abstractmethod
    def refresh(self, queries: SharedQueries) -> bool:
        """Read the database, before the socket is accepted and about once a second after. False ends the access."""

    @abstractmethod
    def answer(self, frame: Frame) -> Reply:
        """It never waits for the database."""

    def instruct(self, text: str) -> bool:
        """Take a text message. False if it is not understood."""
        return False

    def close(self, *, cut_off: bool) -> None:  # noqa: B027  (most sessions hold nothing to release)
        """`cut_off` says that the server failed the camera, so that people may have gone unseen."""
