"""Reading iCalendar files, as Outlook and Google Calendar write them."""

import re
import threading
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import Any
from zoneinfo import available_timezones

import icalendar
import recurring_ical_events
from django.utils.translation import gettext, gettext_noop
from icalendar.timezone import tzp

from faceweb.core.errors import RefusedError
from faceweb.core.forms import MAX_PERIOD
from faceweb.schedule.importing import rules
from faceweb.schedule.importing.contents import UNTITLED, Contents, Event, Occurrence, fingerprint, tidy
from faceweb.schedule.importing.rules import listed
from faceweb.schedule.models import MAX_LENGTH

ENDLESS_FOR = timedelta(days=366)  # how far ahead a rule with no end is followed
MAX_RULE_DAYS = 400_000  # that all of a file's rules span together
MAX_ZONE_RULES = 40
MAX_NAMES_IN_NOTE = 5
FOLD = re.compile(rb"\r?\n[ \t]")
CANCELLED_TITLE = re.compile(r"cancell?ed: ", re.IGNORECASE)  # All that Outlook's published calendars say of it.
ONLINE = re.compile(r"https?://|(microsoft teams|zoom|google meet|skype|online)( meeting)?$", re.IGNORECASE)
PARSE_ERRORS = (ValueError, TypeError, LookupError, AttributeError, OverflowError, OSError, RecursionError)

ALL_DAY = gettext_noop("Left out, because they last all day or longer: %(titles)s.")
NO_LENGTH = gettext_noop("Left out, because they have no end time: %(titles)s.")
TOO_FAR = gettext_noop("Left out, because they are more than two years from today: %(titles)s.")
ENDLESS = gettext_noop("These repeat without end, so they are imported for a year from today: %(titles)s.")

_zones_in_use = threading.Lock()


def read_calendar(data: bytes, today: date) -> Contents:
    # icalendar keeps the time zones of every file that it has read, by name, and Outlook gives many the same name.
    with _zones_in_use:
        tzp.use_default()
        try:
            return _Reader(today).read(_parse(data))
        except PARSE_ERRORS as error:
            raise RefusedError(
                gettext("The calendar is damaged, so export it again. (%(error)s)") % {"error": tidy(error)}
            ) from None


def _parse(data: bytes) -> list[icalendar.Calendar]:
    try:
        text = FOLD.sub(b"", data).decode("utf-8-sig")  # A line may be folded in the middle of a letter.
    except UnicodeDecodeError:
        raise RefusedError(
            gettext("The calendar is not in UTF-8, so its names would be garbled. Export it again.")
        ) from None
    calendars = icalendar.Calendar.from_ical(text.strip().encode(), multiple=True)
    if not calendars or not text.rstrip().upper().endswith("END:VCALENDAR"):
        raise RefusedError(gettext("The calendar is cut short. Export it again."))
    known = available_timezones()
    own_zones = [zone for each in calendars for zone in each.walk("VTIMEZONE") if str(zone.get("TZID")) not in known]
    changes = [rule for zone in own_zones for part in zone.subcomponents for rule in listed(part.get("RRULE"))]
    has_exceptions = any("EXRULE" in part for zone in own_zones for part in zone.subcomponents)
    if has_exceptions or len(changes) > MAX_ZONE_RULES or not all(map(rules.is_clock_change, changes)):
        raise RefusedError(gettext("The calendar's time zones have rules that no real zone has. Export it again."))
    return calendars


class _Reader:
    def __init__(self, today: date) -> None:
        self.today = today
        self.contents = Contents(is_calendar=True, since=today - MAX_PERIOD + timedelta(days=2))
        self.noted: dict[str, list[str]] = defaultdict(list)
        self.rule_days = 0

    def read(self, calendars: list[icalendar.Calendar]) -> Contents:
        for calendar in calendars:
            self.contents.name = tidy(calendar.get("X-WR-CALNAME", ""))
            by_id = defaultdict(list)
            for part in calendar.walk("VEVENT"):
                by_id[str(part.get("UID") or (part.get("SUMMARY"), part.get("DTSTART")))].append(part)
            for uid, parts in by_id.items():
                try:
                    self._read_event(calendar, uid, parts)
                except RefusedError as refusal:
                    raise RefusedError(
                        gettext("“%(title)s” cannot be imported. %(refusal)s")
                        % {"title": _title(parts[0]), "refusal": refusal}
                    ) from None
        for note, titles in self.noted.items():
            names = list(dict.fromkeys(titles))
            shown, more = ", ".join(names[:MAX_NAMES_IN_NOTE]), len(names) - MAX_NAMES_IN_NOTE
            if more > 0:
                shown = gettext("%(shown)s and %(more)s more") % {"shown": shown, "more": more}
            self.contents.notes.append(gettext(note) % {"titles": shown})
        return self.contents

    def _read_event(self, calendar: icalendar.Calendar, uid: str, parts: list[Any]) -> None:
        """`parts` are the event itself and the changes to single repeats."""
        masters = [part for part in parts if "RECURRENCE-ID" not in part]
        main = max(masters, key=lambda part: part.get("SEQUENCE", 0), default=parts[0])
        title, all_cancelled = _title(main), calendar.get("METHOD") == "CANCEL" or bool(masters and _is_cancelled(main))
        for part in parts:
            _check(part)
        if masters and (reason := _why_no_meeting(main.start, main.end)) and not all_cancelled:
            self.noted[reason].append(title)
            return
        alone = icalendar.Calendar({name: calendar[name] for name in ["X-WR-TIMEZONE"] if name in calendar})
        alone.subcomponents = [main, *(part for part in parts if "RECURRENCE-ID" in part)] if masters else parts
        found = recurring_ical_events.of(alone).between(self.today - MAX_PERIOD, self._horizon(main))
        if not found and abs(_day(main.start) - self.today) > MAX_PERIOD:
            self.noted[TOO_FAR].append(title)
            return
        repeats = not masters or "RRULE" in main or "RDATE" in main
        occurrences = []
        for each in found:
            if reason := _why_no_meeting(each.start, each.end):
                self.noted[reason].append(_title(each))
                continue
            repeat = _day(each["RECURRENCE-ID"].dt, main.start).isoformat() if repeats else ""
            start, end = (moment.astimezone(UTC) if moment.tzinfo else moment for moment in (each.start, each.end))
            cancelled = all_cancelled or _is_cancelled(each)
            occurrences.append(Occurrence(repeat, _title(each, title), start, end, _room(each), cancelled))
        categories = [str(name) for each in listed(main.get("CATEGORIES")) for name in each.cats]
        course = f"{title} ({tidy(', '.join(categories))})" if categories else title
        self.contents.add(Event(fingerprint(uid), course, title, occurrences, is_whole=bool(masters)))

    def _horizon(self, event: Any) -> date:
        horizon = self.today + MAX_PERIOD
        for rule in listed(event.get("RRULE")):
            if "UNTIL" not in rule and rule.get("COUNT", [-1])[0] < 0:
                horizon = self.today + ENDLESS_FOR
                self.noted[ENDLESS].append(_title(event))
            self.rule_days += rules.days_spanned(rule, _day(event.start), horizon)
            if self.rule_days > MAX_RULE_DAYS:
                raise RefusedError(gettext("The calendar's events repeat for too long. Export a shorter period."))
        return horizon


def _check(part: Any) -> None:
    """icalendar silently skips a line that it cannot read, and treats an unknown time zone as no zone."""
    for name, _ in part.errors:
        if name in (None, "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"):
            raise RefusedError(
                gettext("Its %(name)s is damaged.") % {"name": name} if name else gettext("Its text is damaged.")
            )
    if "DTSTART" not in part:
        raise RefusedError(gettext("It has no start."))
    for value in (part[name] for name in ("DTSTART", "DTEND", "RECURRENCE-ID") if name in part):
        if "TZID" in value.params and isinstance(value.dt, datetime) and value.dt.tzinfo is None:
            raise RefusedError(gettext("Its time zone, “%(zone)s”, is unknown.") % {"zone": tidy(value.params["TZID"])})
    if "RECURRENCE-ID" in part:
        original = _day(part["RECURRENCE-ID"].dt)
        if any(abs(_day(moment) - original) > MAX_PERIOD for moment in (part.start, part.end)):
            raise RefusedError(gettext("One of its repeats is moved by more than two years."))


def _why_no_meeting(start: date, end: date) -> str:
    if not isinstance(start, datetime) or not isinstance(end, datetime) or end - start > MAX_LENGTH:
        return ALL_DAY
    if start.time() == end.time() == datetime.min.time() and end > start:  # as Outlook writes some all-day events
        return ALL_DAY
    return NO_LENGTH if end <= start else ""


def _day(moment: date, zone_of: date | None = None) -> date:
    if not isinstance(moment, datetime):
        return moment
    zone = getattr(zone_of, "tzinfo", None)
    return (moment.astimezone(zone) if zone and moment.tzinfo else moment).date()


def _title(event: Any, otherwise: str = UNTITLED) -> str:
    title = tidy(event.get("SUMMARY", ""))
    return (title.partition(" ")[2] if CANCELLED_TITLE.match(title) else title) or otherwise


def _is_cancelled(event: Any) -> bool:
    return str(event.get("STATUS")).upper() == "CANCELLED" or bool(CANCELLED_TITLE.match(tidy(event.get("SUMMARY"))))


def _room(event: Any) -> str:
    """Outlook lists a meeting's places with semicolons, and counts a call as one."""
    places = map(tidy, str(event.get("LOCATION", "")).split(";"))
    return next((place for place in places if place and not ONLINE.match(place)), "")
