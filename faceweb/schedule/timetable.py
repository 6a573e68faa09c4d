"""From the lines of a timetable, and days off, to meetings."""

import copy
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from dateutil import rrule
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery, Group
from faceweb.schedule.models import DaysOff, Meeting, MeetingGroup, Slot
from faceweb.schedule.signals import announce

TIMETABLE_CHANGED = "The timetable changed."


@dataclass(frozen=True)
class Outcome:
    """How many meetings a change to the timetable touched."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    kept: int = 0  # as they were, though they no longer match their line


def days_of(slot: Slot) -> list[date]:
    first, last = (datetime.combine(day, time()) for day in (slot.first_day, slot.last_day))
    return [day.date() for day in rrule.rrule(rrule.DAILY, first, until=last, byweekday=slot.weekdays or None)]


def times_on(slot: Slot, day: date) -> dict[str, Any]:
    """Start and end are wall-clock times, so they hold across daylight saving."""
    start = datetime.combine(day, slot.starts, slot.gallery.zone)
    end = datetime.combine(day + timedelta(days=slot.ends <= slot.starts), slot.ends, slot.gallery.zone)
    starts, ends = start.astimezone(UTC), end.astimezone(UTC)
    return {
        "opens": starts - timedelta(minutes=slot.opens_early),
        "starts": starts,
        "late_after": starts + timedelta(minutes=slot.late_after),
        "ends": ends if ends > starts else starts + (end - start),  # It began in the hour that the clocks skip.
    }


@transaction.atomic
def save_slot(slot: Slot, groups: Collection[Group], by: User | None, *, held_too: bool = False) -> Outcome:
    """Save a line, and make its meetings match it.

    Meetings that were held before today keep their times, room and groups, unless `held_too`.
    """
    slot.save()
    slot.groups.set(groups)
    days, now, today = set(days_of(slot)), timezone.now(), slot.gallery.today()
    existing = list(slot.meetings.select_for_update().order_by("pk").prefetch_related("groups"))
    before, after, kept = [], [], 0
    for meeting in (each for each in existing if each.day in days):
        wanted = _details(slot, meeting.day)
        matches = all(getattr(meeting, name) == value for name, value in wanted.items())
        if matches and set(meeting.groups.all()) == set(groups) and not meeting.off_timetable:
            continue
        is_history = meeting.held and meeting.day < today and meeting.closing_time <= now
        if not meeting.off_timetable and (meeting.edited or (is_history and not held_too)):
            kept += 1
            continue
        before.append(copy.copy(meeting))
        meeting.off_timetable = False
        change_meeting(meeting, {} if meeting.edited else wanted)
        after.append(meeting)
    added = _add_meetings(slot, days - {meeting.day for meeting in existing})
    _set_groups([meeting for meeting in after + added if not meeting.edited], groups)
    unwanted = [meeting for meeting in existing if meeting.day not in days and not meeting.off_timetable]
    removed = _take_off_timetable(unwanted)
    announce([*before, *after, *added, *removed], by, TIMETABLE_CHANGED)
    return Outcome(len(added), len(after), len(removed), kept + len(unwanted) - len(removed))


@transaction.atomic
def remove_slot(slot: Slot, by: User | None) -> Outcome:
    slot.meetings.filter(held=False).update(cancelled_by_hand=False)  # There is no line left to revive them.
    meetings = list(slot.meetings.all())
    removed = _take_off_timetable(meetings)
    slot.delete()
    announce(removed, by, TIMETABLE_CHANGED)
    return Outcome(removed=len(removed), kept=len(meetings) - len(removed))


def change_meeting(meeting: Meeting, details: dict[str, Any]) -> None:
    """A meeting that is given a new end closes then, though staff had finished or reopened it."""
    if details.get("ends", meeting.ends) != meeting.ends:
        meeting.closes = None
        meeting.confirmed &= details["ends"] <= timezone.now()
    for name, value in details.items():
        setattr(meeting, name, value)
    meeting.save()


def _details(slot: Slot, day: date) -> dict[str, Any]:
    return {"title": slot.title, "room_id": slot.room_id, **times_on(slot, day)}


def _add_meetings(slot: Slot, days: set[date]) -> list[Meeting]:
    gallery, days_off = slot.gallery, list(slot.gallery.days_off.values_list("first_day", "last_day"))
    return Meeting.objects.bulk_create(
        Meeting(
            gallery=gallery,
            slot=slot,
            day=day,
            check_out=gallery.check_out,
            on_day_off=any(first <= day <= last for first, last in days_off),
            **_details(slot, day),
        )
        for day in sorted(days)
    )


def _set_groups(meetings: list[Meeting], groups: Collection[Group]) -> None:
    MeetingGroup.objects.filter(meeting__in=meetings).delete()
    MeetingGroup.objects.bulk_create(MeetingGroup(meeting=each, group=group) for each in meetings for group in groups)


def _take_off_timetable(meetings: list[Meeting]) -> list[Meeting]:
    """Those that were held stay. One that holds anything else that staff did is cancelled, so that nothing is lost."""
    going = [meeting for meeting in meetings if not meeting.held]
    rows = Meeting.objects.filter(pk__in=[meeting.pk for meeting in going])
    rows.filter(cancelled_by_hand=False, edited=False, decisions=None, check_ins=None).delete()
    rows.update(off_timetable=True)
    return going


@transaction.atomic
def add_days_off(days: DaysOff, by: User | None) -> int:
    """They cancel the timetabled meetings that have not been held. Returns how many."""
    days.save()
    falling = days.gallery.meetings.filter(day__range=(days.first_day, days.last_day), slot__isnull=False, held=False)
    before = list(falling)
    falling.update(on_day_off=True)
    announce(before, by, "Days off were added.")
    return sum(not meeting.cancelled for meeting in before)


@transaction.atomic
def remove_days_off(days: DaysOff, by: User | None) -> int:
    """Returns how many meetings that brings back. One that is cancelled for another cause too stays so."""
    days.delete()
    others = days.gallery.days_off.filter(first_day__lte=OuterRef("day"), last_day__gte=OuterRef("day"))
    freed = days.gallery.meetings.filter(~Exists(others), on_day_off=True)
    before = list(freed)
    freed.update(on_day_off=False)
    announce(before, by, "Days off were removed.")
    return sum(not (meeting.cancelled_by_hand or meeting.off_timetable) for meeting in before)


@transaction.atomic
def follow_settings(gallery: Gallery, by: User | None) -> None:
    """A new time zone, or asking people to check out, applies to the meetings that are not over."""
    changed = []
    for meeting in gallery.meetings.not_over(timezone.now()).select_for_update(of=["self"]).select_related("slot"):
        wanted: dict[str, Any] = {"check_out": gallery.check_out}
        if meeting.slot and not meeting.edited and not meeting.held:
            meeting.slot.gallery = gallery
            wanted |= times_on(meeting.slot, meeting.day)
        if any(getattr(meeting, name) != value for name, value in wanted.items()):
            changed += [copy.copy(meeting), meeting]
            change_meeting(meeting, wanted)
    announce(changed, by, "The gallery's settings changed.")
