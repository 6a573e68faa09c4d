"""What stands behind one socket, for as long as it is open."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from faceweb.live.pace import Urgency
from faceweb.live.visitor import Visitor
from faceweb.live.watches import Rows, Watch
from recognition.images import Frame

Reply = dict[str, Any]
Value = TypeVar("Value")

_UNASKED: Any = object()


class SharedQueries:
    """Looks at the database for all of a process's cameras, in which they share what each would ask.

    An answer lasts into the next look only if the rows on which it depends are read again, and are the same.
    """

    def __init__(self) -> None:
        self._answers: dict[Hashable, Any] = {}  # of this look
        self._kept: dict[Hashable, tuple[object, Any]] = {}  # each with what it depends on
        self._kept_earlier: dict[Hashable, tuple[object, Any]] = {}
        self._rows: defaultdict[Watch, dict[Hashable, Rows]] = defaultdict(dict)
        self._used: defaultdict[Watch, set[Hashable]] = defaultdict(set)

    def look_again(self) -> None:
        """Read the rows that the last look used, with one statement for each kind. All else is dropped."""
        used, self._kept_earlier = self._used, self._kept
        self._answers, self._kept, self._rows, self._used = {}, {}, defaultdict(dict), defaultdict(set)
        for watch, subjects in used.items():
            self._rows[watch] = watch.read(subjects)

    def once(self, ask: Callable[..., Value], *about: Hashable) -> Value:
        """It is asked afresh in each look."""
        if (ask, about) not in self._answers:
            self._answers[ask, about] = ask(*about)
        answer: Value = self._answers[ask, about]
        return answer

    def kept(
        self,
        ask: Callable[..., Value],
        *about: Hashable,
        until_changed: Sequence[tuple[Watch, Hashable]],
        during: object = None,
    ) -> Value:
        """It is asked afresh when the rows of these subjects have changed, or the value of `during`."""
        question = ask, about
        answer: Value = self._answers.get(question, _UNASKED)
        if answer is not _UNASKED:
            return answer
        rows = [self._rows_of(watch, subject) for watch, subject in until_changed]
        kept = self._kept_earlier.get(question)
        if kept and kept[0] == (rows, during):
            answer, self._kept[question] = kept[1], kept
        else:
            answer = ask(*about)
            # If they changed meanwhile, and then changed back, the answer would be kept for rows that it never saw.
            if rows == [watch.read([subject])[subject] for watch, subject in until_changed]:
                self._kept[question] = (rows, during), answer
        self._answers[question] = answer
        return answer

    def _rows_of(self, watch: Watch, subject: Hashable) -> Rows:
        known = self._rows[watch]
        if subject not in known:
            known |= watch.read([subject])
        self._used[watch].add(subject)
        return known[subject]


class Session(ABC):
    """`refresh` has a thread of its own. The other methods may run on the event loop, and must never wait."""

    is_guest = False
    label = ""  # for the status page
    urgency: Urgency | None = None  # of its next frame. With none, its frames may be slow, and are answered in a thread

    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor
        self.language = visitor.language  # It is active in a thread, but not on the event loop, where that is slow.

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
