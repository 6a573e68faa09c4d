"""Counting marks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet

from faceweb.attendance.models import Mark, Status
from faceweb.people.models import Person, PersonQuerySet
from faceweb.schedule.models import Meeting


@dataclass(frozen=True)
class Tally:
    """Late counts as attended, and an excused meeting does not count.

    Rates are rounded down, so that one under a line is never shown as reaching it.
    """

    present: int = 0
    late: int = 0
    excused: int = 0
    absent: int = 0

    @property
    def attended(self) -> int:
        return self.present + self.late

    @property
    def expected(self) -> int:
        return self.attended + self.absent

    @property
    def percent(self) -> int | None:
        return 100 * self.attended // self.expected if self.expected else None

    @property
    def rate(self) -> float | None:
        """Per cent, to one decimal."""
        return 1000 * self.attended // self.expected / 10 if self.expected else None

    def is_below(self, percent: int | None) -> bool:
        return percent is not None and 100 * self.attended < percent * self.expected


@dataclass(frozen=True)
class Headcount:
    """One meeting's figures, for the register, the camera page and the projector.

    As in a rate, a guest who came counts as expected, and someone who is excused does not.
    """

    tally: Tally
    unmarked: int

    @property
    def here(self) -> int:
        return self.tally.attended

    @property
    def missing(self) -> int:
        return self.tally.absent + self.unmarked

    @property
    def expected(self) -> int:
        return self.here + self.missing

    @property
    def listed(self) -> int:
        """The register's rows."""
        return self.expected + self.tally.excused


def headcount(meeting: Meeting) -> Headcount:
    return Headcount(tallies(meeting.marks.all(), "meeting")[meeting.pk], unmarked_at(meeting).count())


def unmarked_at(meeting: Meeting) -> PersonQuerySet:
    return meeting.expected().exclude(pk__in=meeting.marks.values("person"))


def missing_from(meeting: Meeting) -> PersonQuerySet:
    """Those who are not marked yet, or are marked absent."""
    absent = meeting.marks.filter(status=Status.ABSENT)
    return Person.objects.filter(Q(pk__in=unmarked_at(meeting).values("pk")) | Q(pk__in=absent.values("person")))


def tallies(marks: QuerySet[Mark], per: str) -> defaultdict[Any, Tally]:
    """A tally for each value of a field, such as each "person" or each "meeting"."""
    counts: defaultdict[Any, dict[str, int]] = defaultdict(dict)
    for key, status, count in marks.values_list(per, "status").annotate(count=Count("*")):
        counts[key][status] = count
    return defaultdict(Tally, {key: Tally(**each) for key, each in counts.items()})


def total(parts: Iterable[Tally]) -> Tally:
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(vars(part))
    return Tally(**counts)
