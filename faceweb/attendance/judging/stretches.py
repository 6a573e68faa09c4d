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
    """The first check-in is an arrival. After that only “in” and “out” count, so being seen again changes nothing."""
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
        first, *rest = _after(since, stretches) or [Stretch()]
        stretches = [replace(first, since=since), *rest]
    if until := decision.until:
        *rest, last = _before(until, stretches) or [Stretch()]
        stretches = [*rest, replace(last, until=until)]
    if decision.breaks is not None and stretches and (stretches[0].since or stretches[-1].until):
        return [Stretch(stretches[0].since, stretches[-1].until)]
    return stretches


def _after(moment: datetime, stretches: list[Stretch]) -> list[Stretch]:
    """Those that may have lasted beyond the moment. One without an end was over when the next began."""
    next_starts = [*(each.since for each in stretches[1:]), None]
    ends = [each.until or next_start for each, next_start in zip(stretches, next_starts, strict=False)]
    return [each for each, end in zip(stretches, ends, strict=True) if end is None or end > moment]


def _before(moment: datetime, stretches: list[Stretch]) -> list[Stretch]:
    """Those that may have begun by the moment. One without a start began after the previous had ended."""
    previous_ends = [None, *(each.until for each in stretches)]
    starts = [each.since or previous_end for each, previous_end in zip(stretches, previous_ends, strict=False)]
    return [each for each, start in zip(stretches, starts, strict=True) if start is None or start < moment]


def total(stretches: list[Stretch], breaks: timedelta | None = None) -> timedelta:
    inside = sum((each.length or timedelta() for each in stretches), timedelta())
    return max(inside - (breaks or timedelta()), timedelta())
