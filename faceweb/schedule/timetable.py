"""From the lines of a timetable, and days off, to meetings."""

import copy
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import rrule
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery, Group
from faceweb.schedule.closures import Closures, set_cause
from faceweb.schedule.models import DaysOff, Meeting, MeetingGroup, Series, Slot
from faceweb.schedule.signals import announce

TIMETABLE_CHANGED = gettext_noop("The timetable changed.")


@dataclass(frozen=True)
class Outcome:
    """How many meetings a change to the timetable touched."""

    added: int = 0
    changed: int = 0
    removed: int = 0
    kept: int = 0  # as they were, though they no longer match their line

    def __str__(self) -> str:
        sentences = [
            (self.added, ngettext("%(count)s meeting added.", "%(count)s meetings added.", self.added)),
            (self.changed, ngettext("%(count)s meeting changed.", "%(count)s meetings changed.", self.changed)),
            (self.removed, ngettext("%(count)s meeting removed.", "%(count)s meetings removed.", self.removed)),
        ]
        said = [sentence % {"count": count} for count, sentence in sentences if count] or [_("No meeting changed.")]
        if self.kept:
            said.append(
                _("Left as they were, because they were already held or changed on their own: %(kept)s.")
                % {"kept": self.kept}
            )
        return " ".join(said)


def days_of(slot: Slot) -> list[date]:
    first, last = (datetime.combine(day, time()) for day in (slot.first_day, slot.last_day))
    return [day.date() for day in rrule.rrule(rrule.DAILY, first, until=last, byweekday=slot.weekdays or None)]


def times_on(slot: Slot, day: date) -> dict[str, Any]:
    """Start and end are wall-clock times, so they hold across daylight saving."""
    start = datetime.combine(day, slot.starts)
    end = datetime.combine(day + timedelta(days=slot.ends <= slot.starts), slot.ends)
    return times_between(start, end, slot.gallery.zone, slot)


def times_between(start: datetime, end: datetime, zone: ZoneInfo, line: Slot | Series) -> dict[str, Any]:
    """Times without a zone are read in `zone`."""
    starts, ends = (each.replace(tzinfo=each.tzinfo or zone).astimezone(UTC) for each in (start, end))
    return {
        "opens": starts - timedelta(minutes=line.opens_early),
        "starts": starts,
        "late_after": starts + timedelta(minutes=line.late_after),
        "ends": ends if ends > starts else starts + (end - start),  # It began in the hour that the clocks skip.
    }


def wall_clock(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone).replace(tzinfo=None)


@transaction.atomic
def save_slot(slot: Slot, groups: Collection[Group], by: User | None, *, held_too: bool = False) -> Outcome:
    """Save a line, and make its meetings match it.

    Meetings that were held before today keep their times, room and groups, unless `held_too`.
    """
    slot.gallery.check_not_archived()
    slot.save()
    slot.groups.set(groups)
    days = set(days_of(slot))
    existing = list(slot.meetings.select_for_update().order_by("pk").prefetch_related("groups", "gallery"))
    before, after, kept = [], [], 0
    for meeting in (each for each in existing if each.day in days):
        wanted = _details(slot, meeting.day)
        if has_details(meeting, wanted) and set(meeting.groups.all()) == set(groups) and not meeting.off_timetable:
            continue
        if not meeting.off_timetable and (meeting.edited or (meeting.is_history and not held_too)):
            kept += 1
            continue
        before.append(copy.copy(meeting))
        meeting.off_timetable = False
        change_meeting(meeting, {} if meeting.edited else wanted)
        after.append(meeting)
    added = _add_meetings(slot, days - {meeting.day for meeting in existing})
    set_groups([meeting for meeting in after + added if not meeting.edited], groups)
    unwanted = [meeting for meeting in existing if meeting.day not in days and not meeting.off_timetable]
    removed = take_off_timetable(unwanted)
    announce([*before, *after, *added, *removed], by, TIMETABLE_CHANGED)
    return Outcome(len(added), len(after), len(removed), kept + len(unwanted) - len(removed))


@transaction.atomic
def remove_slot(slot: Slot | Series, by: User | None) -> Outcome:
    slot.meetings.filter(held=False).update(cancelled_by_hand=False)  # There is no line left to revive them.
    meetings = list(slot.meetings.all())
    removed = take_off_timetable(meetings)
    slot.delete()
    announce(removed, by, TIMETABLE_CHANGED)
    return Outcome(removed=len(removed), kept=len(meetings) - len(removed))


@transaction.atomic
def save_series(series: Series, groups: Collection[Group], by: User | None) -> Outcome:
    """Change what a file does not say: when its meetings open, lateness, groups, and the room of those with none."""
    series.gallery.check_not_archived()
    former_room = Series.objects.get(pk=series.pk).room_id
    series.save()
    series.groups.set(groups)
    before, after, kept = [], [], 0
    for meeting in series.meetings.select_for_update().order_by("pk").prefetch_related("groups", "gallery"):
        wanted = times_between(meeting.starts, meeting.ends, series.gallery.zone, series)
        if meeting.room_id in (None, former_room):
            wanted["room_id"] = series.room_id
        if has_details(meeting, wanted) and set(meeting.groups.all()) == set(groups):
            continue
        if meeting.edited or meeting.is_history:
            kept += 1
            continue
        before.append(copy.copy(meeting))
        change_meeting(meeting, wanted)
        after.append(meeting)
    set_groups(after, groups)
    announce([*before, *after], by, TIMETABLE_CHANGED)
    return Outcome(changed=len(after), kept=kept)


def has_details(meeting: Meeting, details: dict[str, Any]) -> bool:
    return all(getattr(meeting, name) == value for name, value in details.items())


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
    gallery, closures = slot.gallery, Closures(slot.gallery)
    return Meeting.objects.bulk_create(
        Meeting(
            gallery=gallery,
            slot=slot,
            day=day,
            check_out=gallery.check_out,
            **closures.causes_on(day),
            **_details(slot, day),
        )
        for day in sorted(days)
    )


def set_groups(meetings: list[Meeting], groups: Collection[Group]) -> None:
    MeetingGroup.objects.filter(meeting__in=meetings).delete()
    MeetingGroup.objects.bulk_create(MeetingGroup(meeting=each, group=group) for each in meetings for group in groups)


def take_off_timetable(meetings: list[Meeting]) -> list[Meeting]:
    """Those that were held stay. One that holds anything else that staff did is cancelled, so that nothing is lost."""
    going = [meeting for meeting in meetings if not meeting.held]
    rows = Meeting.objects.filter(pk__in=[meeting.pk for meeting in going])
    rows.filter(cancelled_by_hand=False, edited=False, decisions=None, check_ins=None, member_requests=None).delete()
    rows.update(off_timetable=True)
    return going


@transaction.atomic
def add_days_off(days: DaysOff, by: User | None) -> int:
    """They cancel the timetabled meetings that have not been held. Returns how many."""
    days.save()
    falling = days.gallery.meetings.timetabled().filter(day__range=(days.first_day, days.last_day), held=False)
    return set_cause(falling, "on_day_off", True, by, gettext_noop("Days off were added."))


@transaction.atomic
def remove_days_off(days: DaysOff, by: User | None) -> int:
    """Returns how many meetings that brings back. One that is cancelled for another cause too stays so."""
    days.delete()
    others = days.gallery.days_off.filter(first_day__lte=OuterRef("day"), last_day__gte=OuterRef("day"))
    return set_cause(
        days.gallery.meetings.filter(~Exists(others)), "on_day_off", False, by, gettext_noop("Days off were removed.")
    )


@transaction.atomic
def follow_settings(gallery: Gallery, by: User | None) -> None:
    """A new time zone, or asking people to check out, applies to the meetings that are not over."""
    changed = []
    coming = gallery.meetings.not_over(timezone.now()).select_related("slot", "series")
    for meeting in coming.select_for_update(of=["self"]):
        wanted: dict[str, Any] = {"check_out": gallery.check_out}
        if meeting.slot and not meeting.edited and not meeting.held:
            meeting.slot.gallery = gallery
            wanted |= times_on(meeting.slot, meeting.day)
        elif meeting.series and not meeting.edited and not meeting.held:
            wanted |= _in_new_zone(meeting, meeting.series, gallery.zone)
        if not has_details(meeting, wanted):
            changed += [copy.copy(meeting), meeting]
            change_meeting(meeting, wanted)
    gallery.series.exclude(wall_clock_zone="").update(wall_clock_zone=gallery.time_zone)
    announce(changed, by, gettext_noop("The gallery's settings changed."))


def _in_new_zone(meeting: Meeting, series: Series, zone: ZoneInfo) -> dict[str, Any]:
    """Times that came with a zone stay the same moments. The others stay the same on the wall clock."""
    if series.wall_clock_zone in ("", zone.key):
        return {"day": meeting.starts.astimezone(zone).date()}
    former = ZoneInfo(series.wall_clock_zone)
    return times_between(wall_clock(meeting.starts, former), wall_clock(meeting.ends, former), zone, series)
