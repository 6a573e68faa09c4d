"""Telling which of a gallery's imported meetings a file means, and which it has dropped.

Ids alone will not do: tables have none, some programs make new ones for each export, and Google makes one when a series
is changed from some day on.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from faceweb.core.names import folded
from faceweb.schedule.importing.contents import Contents, Event
from faceweb.schedule.models import Meeting


@dataclass(eq=False)
class Wanted:
    """A meeting as the file has it. It is not saved."""

    event: Event
    meeting: Meeting
    room: str
    cancelled: bool
    existing: Meeting | None = None
    changes: dict[str, Any] = field(default_factory=dict)


Clue = Callable[[Meeting], Hashable]  # Two meetings that give the same value are taken to be the same one.


def _series(meeting: Meeting) -> str:
    return meeting.series.key if meeting.series else folded(meeting.title)


BY_ID: list[Clue] = [
    lambda meeting: (meeting.event, meeting.repeat, meeting.starts),
    lambda meeting: (meeting.event, meeting.repeat, meeting.day),
    lambda meeting: (meeting.event, meeting.repeat),
]
BY_TIME: list[Clue] = [
    lambda meeting: (_series(meeting), meeting.starts, meeting.room_id),
    lambda meeting: (_series(meeting), meeting.starts),
    lambda meeting: (folded(meeting.title), meeting.starts, meeting.room_id),
]
BY_DAY: list[Clue] = [
    lambda meeting: (meeting.event, meeting.day),
    lambda meeting: (_series(meeting), meeting.day),
]


def match(wanted: list[Wanted], imported: list[Meeting], contents: Contents) -> list[Meeting]:
    """Give each wanted meeting its existing one, by the surest clue first. Returns those that are left over."""
    live = [each for each in wanted if not each.cancelled]
    for clue in [*BY_ID, *BY_TIME]:
        imported = _pair(wanted, imported, clue)
    for clue in BY_DAY:
        imported = _pair(live, imported, clue)
    # Renamed. With neither a room nor groups to go by, a calendar's event might be another one at the same time.
    placed = [each for each in live if each.meeting.room_id or not contents.is_calendar]
    titles = {_series(each.meeting) for each in wanted}
    renamed = [each for each in imported if _series(each) not in titles]
    _pair(placed, renamed, lambda meeting: (meeting.starts, meeting.ends, meeting.room_id))
    taken = {each.existing for each in placed}
    return [each for each in imported if each not in taken]


def _pair(wanted: list[Wanted], imported: list[Meeting], clue: Clue) -> list[Meeting]:
    by_clue = defaultdict(list)
    for meeting in imported:
        by_clue[clue(meeting)].append(meeting)
    taken = set()
    for each in (each for each in wanted if each.existing is None):
        each.existing = next(
            (old for old in by_clue[clue(each.meeting)] if old not in taken and _fits(old, each)), None
        )
        taken.add(each.existing)
    return [meeting for meeting in imported if meeting not in taken]


def _fits(old: Meeting, wanted: Wanted) -> bool:
    if old.held and old.day != wanted.meeting.day:  # What happened on one day cannot be moved to another.
        return False
    before, now = {group.sort_name for group in old.groups.all()}, set(map(folded, wanted.event.groups))
    is_for_others = bool(before and now and before.isdisjoint(now))
    return not is_for_others or _series(old) == _series(wanted.meeting)


def dropped(left_over: list[Meeting], wanted: list[Wanted], events: list[Event], contents: Contents) -> list[Meeting]:
    """Left-over meetings of events that the file covers. The others may be from another file, or another term."""
    covered = {event.id for event in events if event.is_whole}
    if _replaces_by_title(wanted, contents):
        first, last = min(each.meeting.day for each in wanted), max(each.meeting.day for each in wanted)
        titles = {event.series_key for event in events if event.is_whole}
        covered |= {each.event for each in left_over if _series(each) in titles and first <= each.day <= last}
        covered |= {each.existing.event for each in wanted if each.existing and each.event.is_whole}
    return [each for each in left_over if each.event in covered and each.day >= contents.since]


def _replaces_by_title(wanted: list[Wanted], contents: Contents) -> bool:
    """Whether the file is a new version of an earlier one, and has no lasting ids to say so."""
    if len(wanted) < 2:
        return False
    if contents.is_calendar:
        return any(each.existing and each.existing.event != each.event.id for each in wanted)
    return any(each.existing or len(each.event.occurrences) > 1 for each in wanted)
