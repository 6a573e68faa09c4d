"""A month of hours, with totals."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

from faceweb.people.models import Person
from faceweb.reports import hours
from faceweb.reports.selection import Selection


@dataclass(frozen=True)
class Line:
    person: Person
    days: list[hours.Day | None]  # one for each day of the month

    @property
    def days_present(self) -> int:
        return sum(day is not None for day in self.days)

    @property
    def to_check(self) -> int:
        return sum(day.needs_attention for day in self.days if day)

    @property
    def hours(self) -> float:
        return hours.total(self.days)


@dataclass(frozen=True)
class Timesheet:
    days: list[date]
    lines: list[Line]

    @property
    def daily_hours(self) -> list[float]:
        return [hours.total([line.days[index] for line in self.lines]) for index in range(len(self.days))]

    @property
    def hours(self) -> float:
        return hours.total([day for line in self.lines for day in line.days])


def timesheet(selection: Selection, days: list[date]) -> Timesheet:
    by_person: defaultdict[int, dict[date, hours.Day]] = defaultdict(dict)
    for day in hours.days(selection.marks):
        by_person[day.person][day.day] = day
    return Timesheet(days, [Line(each, [by_person[each.pk].get(day) for day in days]) for each in selection.people])
