"""What a timetable file says, whatever its format."""

from __future__ import annotations

import hashlib
from dataclasses import asdict, dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from faceweb.core.errors import RefusedError
from faceweb.core.names import folded

MAX_MEETINGS = 30_000
MAX_NAME_LENGTH = 100
UNTITLED = "Meeting"


def fingerprint(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def tidy(text: object) -> str:
    """One line that fits a title or a room's name."""
    return " ".join(str(text).replace("\0", "").split())[:MAX_NAME_LENGTH].strip()


@dataclass(frozen=True)
class Occurrence:
    """One meeting. Times without a zone are those of its gallery's wall clock."""

    repeat: str  # tells it from its event's other occurrences, also after it is moved
    title: str
    start: datetime
    end: datetime
    room: str = ""
    cancelled: bool = False


@dataclass(frozen=True)
class Event:
    """A calendar's event with its repeats, or a table's row."""

    id: str
    course: str  # the words that tell which gallery it is for
    title: str
    occurrences: list[Occurrence]
    groups: list[str] = field(default_factory=list)
    is_whole: bool = True  # not so for a file that holds only the changes to some repeats

    @cached_property
    def series_key(self) -> str:
        return fingerprint(folded(self.title), *sorted(map(folded, self.groups)))


@dataclass
class Contents:
    is_calendar: bool
    name: str = ""
    since: date = date.min  # earlier meetings were not read, so their absence means nothing
    events: list[Event] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    size: int = 0

    def add(self, event: Event) -> None:
        self.size += len(event.occurrences)
        if self.size > MAX_MEETINGS:
            raise RefusedError(
                _("The file has more than %(limit)s meetings. Import it in parts.") % {"limit": f"{MAX_MEETINGS:,}"}
            )
        self.events.append(event)

    def to_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda pairs: {name: _as_json(value) for name, value in pairs})

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Contents:
        events = [
            Event(**each | {"occurrences": list(map(_occurrence, each["occurrences"]))}) for each in data["events"]
        ]
        return replace(cls(**data), since=date.fromisoformat(data["since"]), events=events)


def _as_json(value: Any) -> Any:
    return value.isoformat() if isinstance(value, date) else value


def _occurrence(data: dict[str, Any]) -> Occurrence:
    start, end = datetime.fromisoformat(data["start"]), datetime.fromisoformat(data["end"])
    return replace(Occurrence(**data), start=start, end=end)
