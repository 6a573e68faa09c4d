"""Reading a timetable from CSV or XLSX. A row is one meeting, or a weekly one."""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from django.utils.formats import date_format
from django.utils.translation import gettext, gettext_lazy

from faceweb.core.errors import RefusedError
from faceweb.core.forms import MAX_PERIOD
from faceweb.core.names import folded
from faceweb.core.tables import HEADER_WITHIN, Table, read_tables
from faceweb.schedule.importing import values
from faceweb.schedule.importing.contents import UNTITLED, Contents, Event, Occurrence, fingerprint, tidy

MAX_PROBLEMS = 10
MAX_CELL_LENGTH = 500
MAX_COLUMNS_IN_NOTE = 20
# For each field, its titles. Of two columns for one field, the one whose title comes first here is read.
TITLES = {
    "course": "gallery, course, course name, course title, module, module name, kurs, course code, module code, "
    "course id, class, team, subject",
    "title": "title, meeting, activity, event, session, summary, titel, type, activity type, name, subject",
    "weekdays": "weekdays, weekday, days, day, day s, day of week, day of the week, days of week, wochentag, tag",
    "date": "date, meeting date, datum",
    "first_day": "first day, first date, start date, from date, date from, begin date, term start, first, erster tag",
    "last_day": "last day, last date, end date, to date, date to, until date, term end, last, letzter tag",
    "start": "start time, start, starts, begin time, begin, begins, time from, from time, beginn, from, von",
    "end": "end time, end, ends, finish time, finish, time to, to time, ende, to, until, bis",
    "times": "time, times, hours, zeit, uhrzeit",
    "room": "room, rooms, room name, location, venue, classroom, place, raum, ort",
    "groups": "groups, group, group s, group name, section, sections, gruppe, gruppen",
}
# Beside a start and an end, these are days and not times.
OR_DAYS = {"first_day": ["from", "von"], "last_day": ["until", "to", "bis"]}
EVERYONE = {"", "all", "everyone", "all groups", "alle", "-"}
NO_ROOM = ("-", "tba", "tbc", "tbd", "n/a")
NO_HEADER = gettext_lazy(
    "No header was found. A timetable needs the columns start and end, and either date, or weekdays "
    "with first day and last day. It may have course, title, room and groups."
)

Row = dict[str, str]


def read_table(data: bytes, encoding: str | None, date_order: str | None) -> Contents:
    contents, problems = Contents(is_calendar=False), []
    tables = read_tables(data, encoding, known_titles=_known_titles)
    rows = [row for number, table in enumerate(tables, 1) for row in _rows(table, number, len(tables), contents)]
    if not any(map(_known_titles, tables)):
        raise RefusedError(str(NO_HEADER))
    order = date_order or values.order_of(text for _, row in rows for text in _dates_in(row))
    for place, row in rows:
        try:
            event = _event(row, order)
        except values.AmbiguousDateError as ambiguity:
            raise values.AmbiguousDateError(f"{place}: {ambiguity}") from None
        except RefusedError as refusal:
            problems.append(f"{place}: {refusal}")
        else:
            contents.add(event)
    if problems:
        count = len(problems) - MAX_PROBLEMS
        more = [gettext("And %(count)s more.") % {"count": count}] if count > 0 else []
        raise RefusedError("\n".join([*problems[:MAX_PROBLEMS], *more]))
    return contents


def _dates_in(row: Row) -> list[str]:
    """Not the other cells: a time such as 9.30-11, or a room such as 2.14.03, looks like a date too."""
    moments = [row[field] for field in ("start", "end") if field in row and all(values.split_moment(row[field]))]
    return [row[field] for field in ("date", "first_day", "last_day", "weekdays") if field in row] + moments


def _columns(cells: list[str]) -> dict[str, int]:
    """Empty, unless the row is a timetable's header."""
    titles = ["".join(re.findall(r"[a-z0-9]", folded(cell[:MAX_CELL_LENGTH]))) for cell in cells]
    columns: dict[str, int] = {}
    candidates = [(field, known.replace(" ", "").split(",")) for field, known in TITLES.items()]
    for field, known in [*candidates, *OR_DAYS.items()]:
        free = [
            titles.index(title) for title in known if title in titles and titles.index(title) not in columns.values()
        ]
        if free:
            columns.setdefault(field, free[0])
    return columns if {"start", "end"} <= set(columns) or ("times" in columns and len(columns) > 1) else {}


def _known_titles(table: Table) -> int:
    return max((len(_columns(cells)) for _, cells in table[:HEADER_WITHIN]), default=0)


def _rows(table: Table, sheet: int, sheets: int, contents: Contents) -> Iterator[tuple[str, Row]]:
    start = max(range(min(len(table), HEADER_WITHIN)), key=lambda index: len(_columns(table[index][1])))
    header = table[start][1]
    if not (columns := _columns(header)):
        return
    if unread := [tidy(title) for index, title in enumerate(header) if title.strip() and index not in columns.values()]:
        shown = ", ".join(unread[:MAX_COLUMNS_IN_NOTE])
        contents.notes.append(gettext("These columns are not read: %(unread)s.") % {"unread": shown})
    for line, cells in table[start + 1 :]:
        place = (
            gettext("Sheet %(sheet)s, line %(line)s") % {"sheet": sheet, "line": line}
            if sheets > 1
            else gettext("Line %(line)s") % {"line": line}
        )
        row = {field: "".join(cells[index : index + 1])[:MAX_CELL_LENGTH].strip() for field, index in columns.items()}
        if cells == header:
            continue
        if any(cell.strip() for cell in cells[len(header) :]):
            raise RefusedError(
                gettext("%(place)s has more cells than the header. Put quotation marks around a cell with commas.")
                % {"place": place}
            )
        if sum(bool(cell.strip()) for cell in cells) > 1:
            yield place, row
        elif len(contents.notes) < MAX_PROBLEMS:  # a heading, or a closing line such as “12 classes”
            contents.notes.append(
                gettext("%(place)s is not a meeting, so it is left out: %(cells)s")
                % {"place": place, "cells": tidy(" ".join(cells))}
            )


def _event(row: Row, order: str | None) -> Event:
    starts, ends = _times(row)
    days = _days(row, order, overnight=ends < starts)
    course = tidy(row.get("course", ""))
    title, room = tidy(row.get("title", "")) or course or UNTITLED, tidy(row.get("room", ""))
    groups = [name for name in map(tidy, re.split("[,;|\n]", row.get("groups", ""))) if folded(name) not in EVERYONE]
    occurrences = [
        Occurrence(
            day.isoformat(),
            title,
            datetime.combine(day, starts),
            datetime.combine(day + timedelta(days=ends < starts), ends),
            "" if folded(room) in NO_ROOM else room,
        )
        for day in days
    ]
    row_id = fingerprint(folded(title), *sorted(map(folded, groups)), days[0].isoformat(), starts.isoformat())
    return Event(row_id, course, title, occurrences, list({folded(name): name for name in groups}.values()))


def _times(row: Row) -> tuple[time, time]:
    start, end = row.get("start") or row.get("times"), row.get("end")
    if start and not end and row.get("times"):
        start, end = values.split_times(row["times"])
    if not start or not end:
        raise RefusedError(gettext("It needs a start and an end."))
    starts, ends = values.read_time(start), values.read_time(end)
    if starts == ends:
        raise RefusedError(gettext("The end must differ from the start."))
    if time() < ends < starts < time(13):
        raise RefusedError(
            gettext("It ends at %(end)s, before it starts at %(start)s. Write an afternoon's time as 13:00 or 1pm.")
            % {"end": end, "start": start}
        )
    return starts, ends


def _days(row: Row, order: str | None, *, overnight: bool) -> list[date]:
    names, single = row.get("weekdays", ""), row.get("date", "")
    if re.search(r"\d\d", names) and not single:  # A column called “Day” may hold either.
        names, single = "", names
    day_of_start, time_of_start = values.split_moment(row.get("start", ""))
    single = single or (day_of_start if time_of_start else "")
    weekdays, first_text, last_text = values.read_weekdays(names), single or row.get("first_day"), row.get("last_day")
    if not first_text or (weekdays and not single and not last_text):
        raise RefusedError(gettext("It needs a date, or weekdays with a first day and a last day."))
    first = values.read_date(first_text, order)
    is_once = not last_text or (single and (row.get("first_day") or not weekdays))
    last = first if is_once else values.read_date(last_text or "", order)
    if not first <= last <= first + MAX_PERIOD:
        raise RefusedError(gettext("The last day must be after the first day, and within two years of it."))
    if not weekdays:
        if last > first + timedelta(days=overnight) or (single and last_text and not row.get("first_day")):
            raise RefusedError(gettext("Give its weekdays, or leave the last day empty."))
        return [first]
    every_day = (first + timedelta(days=step) for step in range((last - first).days + 1))
    if days := [day for day in every_day if day.weekday() in weekdays]:
        return days
    first_day = date_format(first, gettext("l, d F Y"))
    raise RefusedError(
        gettext("“%(names)s” does not fall within its days, which start on %(first_day)s.")
        % {"names": names, "first_day": first_day}
    )
