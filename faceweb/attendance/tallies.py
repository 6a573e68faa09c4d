"""Counting marks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

from faceweb.attendance.models import Mark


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
