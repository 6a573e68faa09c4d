"""The rows of each export, with times in the gallery's zone."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from faceweb.attendance.models import Status
from faceweb.reports import hours
from faceweb.reports.selection import Selection
from faceweb.reports.timesheet import Timesheet

NOT_MARKED = "not marked"

Rows = Iterator[list[Any]]


def summary(selection: Selection, with_email: Collection[int]) -> Rows:
    """One row for each person. Only those in `with_email` have their address shown."""
    yield ["id", "name", "email", *Status.values, "rate"]
    for person in selection.people:
        tally, email = selection.tallies[person.pk], person.email if person.pk in with_email else ""
        yield [person.code, person.name, email, *(getattr(tally, status) for status in Status.values), tally.rate]


def marks(selection: Selection) -> Rows:
    """One row for each person at each meeting that expected them or that they have a mark at."""
    yield ["date", "meeting", "starts", "id", "name", "status", "source", "first seen", "last seen", "reason"]
    zone, fields = selection.gallery.zone, ("person", "status", "source", "first_seen", "last_seen", "reason")
    people = [(person.pk, person.code, person.name) for person in selection.people]
    for meeting in selection.meetings:
        marked = {row[0]: row[1:] for row in meeting.marks.values_list(*fields)}
        expected = set(meeting.expected().order_by().values_list("pk", flat=True))
        heading = [meeting.day.isoformat(), meeting.title, _clock(meeting.starts, zone)]
        for pk, code, name in people:
            if pk in marked:
                status, source, first, last, reason = marked[pk]
                yield [*heading, code, name, status, source, _clock(first, zone), _clock(last, zone), reason]
            elif pk in expected:
                yield [*heading, code, name, NOT_MARKED, "", "", "", ""]


def hours_per_day(selection: Selection) -> Rows:
    yield ["date", "id", "name", "arrived", "last seen", "hours", "note"]
    zone = selection.gallery.zone
    for person, day in hours.by_name(selection):
        times = [_clock(day.arrived, zone), _clock(day.left, zone), day.hours if day.arrived else None]
        yield [day.day.isoformat(), person.code, person.name, *times, day.note]


def timesheet(sheet: Timesheet) -> Rows:
    yield ["id", "name", *(day.isoformat() for day in sheet.days), "days", "hours", "to check"]
    for line in sheet.lines:
        cells = [day and (day.hours if day.arrived else None) for day in line.days]
        to_check = "; ".join(f"{day.day}: {day.note}" for day in line.days if day and day.needs_attention)
        yield [line.person.code, line.person.name, *cells, line.days_present, line.hours, to_check]
    yield ["", "total", *sheet.daily_hours, sum(line.days_present for line in sheet.lines), sheet.hours, ""]


def _clock(moment: datetime | None, zone: ZoneInfo) -> str:
    return moment.astimezone(zone).isoformat(" ", "minutes")[:16] if moment else ""
