"""The stretches that someone spent inside. An end that nobody recorded stays missing: it is never guessed."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from faceweb.attendance.judging.facts import CheckIn, Decision, Direction

REPEAT = timedelta(minutes=5)  # checking in, or out, twice within this is doing it once


@dataclass(frozen=True)
class Stretch:
    since: datetime | None = None
    until: datetime | None = None

    @property
    def length(self) -> timedelta | None:
        return max(self.until - self.since, timedelta()) if self.since and self.until else None


def first_to_last(check_ins: list[CheckIn]) -> list[Stretch]:
    return [Stretch(check_ins[0].since, max(each.until for each in check_ins))] if check_ins else []


def in_to_out(check_ins: list[CheckIn]) -> list[Stretch]:
    """The first check-in is an arrival. After that only “in” and “out” count, so a second glance changes nothing."""
    stretches: list[Stretch] = []
    for check_in in check_ins:
        at, last = check_in.since, stretches[-1] if stretches else None
        if check_in.direction == Direction.OUT:
            if last and last.until is None:
                stretches[-1] = replace(last, until=at)
            elif not (last and last.until and at - last.until < REPEAT):
                stretches.append(Stretch(until=at))
        elif last is None or (
            check_in.direction == Direction.IN and not (last.since and not last.until and at - last.since < REPEAT)
        ):
            stretches.append(Stretch(since=at))
    return stretches


def corrected(stretches: list[Stretch], decision: Decision) -> list[Stretch]:
    """Staff's times replace the first arrival and the last departure. Breaks between them stay, unless given too."""
    if since := decision.since:
        first, *rest = [each for each in stretches if not each.until or each.until > since] or [Stretch()]
        stretches = [replace(first, since=since), *rest]
    if until := decision.until:
        *rest, last = [each for each in stretches if not each.since or each.since < until] or [Stretch()]
        stretches = [*rest, replace(last, until=until)]
    if decision.breaks is not None and stretches:
        return [Stretch(stretches[0].since, stretches[-1].until)]
    return stretches


def total(stretches: list[Stretch], breaks: timedelta | None = None) -> timedelta:
    inside = sum((each.length or timedelta() for each in stretches), timedelta())
    return max(inside - (breaks or timedelta()), timedelta())
