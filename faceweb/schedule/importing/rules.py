"""Refusing the rules of repetition that would take long to follow. One line of a calendar can ask for years of work."""

import calendar
from datetime import MAXYEAR, date, datetime, time
from typing import Any

from dateutil.rrule import rrulestr
from django.utils.translation import gettext as _
from icalendar import vRecur

from faceweb.core.errors import RefusedError

DAYS_PER_STEP = {"DAILY": 1, "WEEKLY": 7, "MONTHLY": 28, "YEARLY": 365}
ZONE_RULE_PARTS = {"FREQ", "INTERVAL", "UNTIL", "WKST", "BYMONTH", "BYDAY", "BYMONTHDAY"}
MAX_VALUES = 31  # in one part of a rule
TRIAL_YEARS = 8
PLAIN_PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "WKST", "BYDAY"}
SEARCH_DAYS = 28 * 366  # until dates fall on the same weekdays again


def listed(value: Any) -> list[Any]:
    """A property that is missing, given once or given several times."""
    return value if isinstance(value, list) else [] if value is None else [value]


def days_spanned(rule: vRecur, first_day: date, horizon: date) -> int:
    """About how many days must be gone through to follow an event's rule up to the horizon."""
    frequency, interval = rule["FREQ"][0], rule.get("INTERVAL", [1])[0]
    if frequency not in DAYS_PER_STEP or any(
        len(rule.get(part, [])) > 1 for part in ("BYHOUR", "BYMINUTE", "BYSECOND")
    ):
        raise RefusedError(_("It repeats more often than once a day. Make an event for each time of day."))
    if interval < 1 or any(len(values) > MAX_VALUES for values in rule.values()) or not _ever_occurs(rule, first_day):
        raise RefusedError(_("Its rule of repetition gives no days."))
    last_day = min([horizon, *(date(each.year, each.month, each.day) for each in rule.get("UNTIL", []))])
    days = max((last_day - first_day).days, 0)
    if not set(rule) <= PLAIN_PARTS:  # Its first day past the horizon may be hard to find.
        return days + SEARCH_DAYS // DAYS_PER_STEP[frequency]
    if rule.get("COUNT", [0])[0] > 0:
        days = min(days, rule["COUNT"][0] * interval * max(DAYS_PER_STEP[frequency], 7))
    return days


def _ever_occurs(rule: vRecur, first_day: date) -> bool:
    """dateutil looks for the 30th of February until the year 9999. So try the rule just before that.

    The trial starts in a year that has the same calendar as the event's first year.
    """
    year = next(
        year for year in range(MAXYEAR - TRIAL_YEARS, 0, -1) if _calendar_of(year) == _calendar_of(first_day.year)
    )
    endless: Any = vRecur({part: values for part, values in rule.items() if part not in ("UNTIL", "COUNT")})
    trial = rrulestr(endless.to_ical().decode(), dtstart=datetime.combine(first_day.replace(year=year), time()))
    return next(iter(trial), None) is not None


def _calendar_of(year: int) -> tuple[int, bool]:
    return calendar.weekday(year, 1, 1), calendar.isleap(year)


def is_clock_change(rule: vRecur) -> bool:
    """Whether a time zone's rule is one like “the last Sunday in March”."""
    once_a_year = rule.get("FREQ") == ["YEARLY"] and rule.get("INTERVAL", [1]) == [1]
    is_simple = set(rule) <= ZONE_RULE_PARTS and all(len(values) <= 7 for values in rule.values())
    return once_a_year and is_simple and len(rule.get("BYMONTH", [])) <= 1 and _ever_occurs(rule, date(2001, 1, 1))
