"""Hours per person and day. A stretch belongs to the day on which its shift began."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from faceweb.attendance.models import ATTENDED, Mark
from faceweb.people.models import Person
from faceweb.reports.selection import Selection

HOUR = timedelta(hours=1)

STILL_IN = "still in"
NO_CHECK_OUT = "no check-out"
TIME_MISSING = "a time is missing"
NO_TIMES = "no times"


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
        return in_hours(self.worked)

    @property
    def has_ended(self) -> bool:
        return self.note not in (STILL_IN, NO_CHECK_OUT)

    @property
    def needs_attention(self) -> bool:
        return self.note not in ("", STILL_IN)


def in_hours(length: timedelta) -> float:
    return round(length / HOUR, 2)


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
    total, reached = timedelta(), None
    for mark in marks:
        worked = mark["worked"] or timedelta()
        total += min(worked, max(mark["last_seen"] - reached, timedelta())) if reached else worked
        reached = max(reached or mark["last_seen"], mark["last_seen"])
    return total


def _note(mark: Any, now: datetime) -> str:
    if not mark["first_seen"]:
        return NO_TIMES
    if not mark["incomplete"]:
        return ""
    if mark["left"]:
        return TIME_MISSING
    return STILL_IN if now < (mark["meeting__closes"] or mark["meeting__ends"]) else NO_CHECK_OUT
