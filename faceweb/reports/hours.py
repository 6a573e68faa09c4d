"""Hours per person and day. A stretch belongs to the day on which its shift began."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from faceweb.attendance.models import ATTENDED, Mark
from faceweb.people.models import Person
from faceweb.reports.selection import Selection

HOUR = timedelta(hours=1)

# As exports give them.
STILL_IN = "still in"
NO_CHECK_OUT = "no check-out"
TIME_MISSING = "a time is missing"
NO_TIMES = "no times"
NOTE_LABELS = {
    STILL_IN: _("Still in"),
    NO_CHECK_OUT: _("No check-out"),
    TIME_MISSING: _("A time is missing"),
    NO_TIMES: _("No times"),
}


@dataclass(frozen=True)
class Day:
    person: int
    day: date
    meeting: int  # the one to look at: the first that has a note, or else the first
    arrived: datetime | None
    left: datetime | None  # or was last seen
    worked: timedelta
    note: str

    @property
    def hours(self) -> float:
        return total([self])

    @property
    def note_label(self) -> str:
        return str(NOTE_LABELS.get(self.note, ""))

    @property
    def has_ended(self) -> bool:
        return self.note not in (STILL_IN, NO_CHECK_OUT)

    @property
    def needs_attention(self) -> bool:
        return self.note not in ("", STILL_IN)


def total(days: Iterable[Day | None]) -> float:
    """In hours. It is rounded once, after adding up."""
    return round(sum((day.worked for day in days if day), timedelta()) / HOUR, 2)


def days(marks: QuerySet[Mark]) -> Iterator[Day]:
    """Each day of each person who was there, also if they were marked by hand; by person, then by day."""
    there = marks.filter(Q(status__in=ATTENDED) | Q(worked__isnull=False))
    rows = there.order_by("person", "meeting__day", "first_seen").values(
        *("person", "meeting", "first_seen", "last_seen", "worked", "incomplete", "left"),
        *("meeting__day", "meeting__ends", "meeting__closes"),
    )
    now = timezone.now()
    for (person, day), grouped in itertools.groupby(rows, lambda row: (row["person"], row["meeting__day"])):
        theirs = list(grouped)
        timed = [row for row in theirs if row["first_seen"]]
        # Someone marked by hand at one meeting has times for the day if a camera saw them at another.
        noted = [(row["meeting"], note) for row in timed or theirs if (note := _note(row, now))]
        meeting, note = noted[0] if noted else (theirs[0]["meeting"], "")
        arrived = min((row["first_seen"] for row in timed), default=None)
        left = max((row["last_seen"] for row in timed), default=None)
        yield Day(person, day, meeting, arrived, left, _worked(timed), note)


def by_name(selection: Selection) -> list[tuple[Person, Day]]:
    """The latest day first, and within a day by name."""
    places = {person.pk: place for place, person in enumerate(selection.people)}
    selected = [day for day in days(selection.marks) if day.person in places]
    selected.sort(key=lambda day: (-day.day.toordinal(), places[day.person]))
    return [(selection.people[places[day.person]], day) for day in selected]


def _worked(marks: list[Any]) -> timedelta:
    """Time at two meetings at once counts once. Give the marks in order of arrival."""
    length, reached = timedelta(), None
    for mark in marks:
        worked = mark["worked"] or timedelta()
        length += min(worked, max(mark["last_seen"] - reached, timedelta())) if reached else worked
        reached = max(reached or mark["last_seen"], mark["last_seen"])
    return length


def _note(mark: Any, now: datetime) -> str:
    if not mark["first_seen"]:
        return NO_TIMES
    if not mark["incomplete"]:
        return ""
    if mark["left"]:
        return TIME_MISSING
    return STILL_IN if now < (mark["meeting__closes"] or mark["meeting__ends"]) else NO_CHECK_OUT
