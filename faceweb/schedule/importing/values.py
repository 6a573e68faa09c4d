"""Dates, times and weekdays, as people type them in a table. What could mean two things is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, time

from dateutil.parser import parserinfo
from django.utils.translation import gettext as _

from faceweb.core.errors import RefusedError
from faceweb.core.names import folded

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
MIN_YEAR, MAX_YEAR = 2000, 2200

_WEEKDAY_NAMES = [
    "monday mondays mon mo m montag lundi lunes",
    "tuesday tuesdays tues tue tu t dienstag di mardi martes",
    "wednesday wednesdays weds wed we w mittwoch mi mercredi miercoles",
    "thursday thursdays thurs thur thu th r donnerstag do jeudi jueves",
    "friday fridays fri fr f freitag vendredi viernes",
    "saturday saturdays sat sa samstag samedi sabado",
    "sunday sundays sun su u sonntag so dimanche domingo",
]
WEEKDAYS = {name: day for day, names in enumerate(_WEEKDAY_NAMES) for name in names.split()}
SETS_OF_DAYS = {"daily": range(7), "day": range(7), "weekdays": range(5), "weekday": range(5), "weekends": range(5, 7)}
_LETTERS = re.compile("mo|tu|we|th|fr|sa|su|[mtwrfu]")  # run together, as in MWF and TuTh
_TO = r"\s*(?:[-\u2010-\u2015]|\bto\b|\bbis\b)\s*"
_NUMERIC_DATE = re.compile(r"(\d{1,2}) ?[./-] ?(\d{1,2}) ?[./-] ?(\d{4}|\d\d)")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[./-](\d\d?)[./-](\d\d?)|(\d\d)(\d\d))")
_TIME = re.compile(r"(\d\d?)(?:[:.h]?(\d\d)(?::\d\d(?:\.\d+)?)?)? ?(?:([ap])\.? ?m?\.?|h|uhr)?")
_TIME_AFTER_DATE = re.compile(r"(?<=\d)(?:t|,? )(\d\d?:\d\d.*)")


class AmbiguousDateError(RefusedError):
    """The order of day and month must be given."""


def split_moment(text: str) -> tuple[str, str]:
    """The date and the time in “2027-03-01 09:00”. With no time, that is empty."""
    day, *clock = _TIME_AFTER_DATE.split(folded(text), maxsplit=1)
    return day, "".join(clock)


def _bare_date(text: str) -> str:
    words = split_moment(text)[0].replace(",", " ").split()
    return " ".join(words[1:] if len(words) > 1 and words[0].rstrip(".") in WEEKDAYS else words)


def order_of(dates: Iterable[str]) -> str | None:
    """A file that has 25/01/2027 and nothing like 01/25/2027 puts the day first."""
    found = [match for text in dates if (match := _NUMERIC_DATE.fullmatch(_bare_date(text)))]
    orders = {order for each in found for order, part in ((DAY_FIRST, 1), (MONTH_FIRST, 2)) if int(each[part]) > 12}
    return orders.pop() if len(orders) == 1 else None


def read_date(text: str, order: str | None) -> date:
    with suppress(ValueError):
        year, month, day = _date_parts(_bare_date(text), order)
        year += MIN_YEAR if year < 100 else 0
        if MIN_YEAR <= year <= MAX_YEAR:
            return date(year, month, day)
    raise RefusedError(_("“%(text)s” is not a date. Write it as 2027-03-31.") % {"text": text})


def _date_parts(text: str, order: str | None) -> tuple[int, int, int]:
    if match := _YEAR_FIRST.fullmatch(text):
        return int(match[1]), int(match[2] or match[4]), int(match[3] or match[5])
    if match := _NUMERIC_DATE.fullmatch(text):
        first, second, year = map(int, match.groups())
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDateError(_("“%(text)s” could have the day or the month first.") % {"text": text})
        day_first = order == DAY_FIRST if order else first > 12
        return (year, second, first) if day_first else (year, first, second)
    [name] = re.findall(r"[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text))
    day, last = re.findall(r"\d+", text)
    if len(day) == 4:
        day, last = last, day
    return int(last), parserinfo().month(name) or 0, int(day)


def read_time(text: str) -> time:
    match = _TIME.fullmatch(split_moment(text)[1] or folded(text).replace("noon", "12:00").replace("midnight", "0:00"))
    if match:
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if half and 1 <= hour <= 12 and minute < 60:
            return time(hour % 12 + (12 if half == "p" else 0), minute)
        if not half and ((hour < 24 and minute < 60) or (hour, minute) == (24, 0)):
            return time(hour % 24, minute)
    raise RefusedError(_("“%(text)s” is not a time. Write it as 14:30.") % {"text": text})


def split_times(text: str) -> tuple[str, str]:
    """The two ends of “9:00-10:30”. In “1-2pm” both are in the afternoon, and in “11-1pm” only the end is."""
    parts = re.split(_TO, folded(text))
    if len(parts) != 2:
        raise RefusedError(_("“%(text)s” needs a start and an end. Write it as 09:00-10:30.") % {"text": text})
    start, end = parts
    if "p" in end and start[-1:].isdigit() and read_time(start).hour in range(1, read_time(end).hour - 11):
        start += "pm"
    return start, end


def read_weekdays(text: str) -> set[int]:
    days: set[int] = set()
    for word in re.split(r"[\s,;/&+|]+", re.sub(_TO, "-", folded(text).replace(".", " "))):
        first, is_range, last = word.partition("-")
        if word in ("", "and", "und", "every"):
            continue
        if word in SETS_OF_DAYS:
            days.update(SETS_OF_DAYS[word])
        elif word in WEEKDAYS:
            days.add(WEEKDAYS[word])
        elif is_range and first in WEEKDAYS and last in WEEKDAYS:
            length = (WEEKDAYS[last] - WEEKDAYS[first]) % 7 + 1
            days.update((WEEKDAYS[first] + step) % 7 for step in range(length))
        elif not _LETTERS.sub("", word):
            days.update(WEEKDAYS[letters] for letters in _LETTERS.findall(word))
        else:
            raise RefusedError(_("“%(text)s” is not a list of weekdays. Write it as Mon, Wed.") % {"text": text})
    return days
