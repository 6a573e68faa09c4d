"""From the timetable's slots to meetings."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from dateutil import rrule
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from faceweb.attendance.models import DaysOff, Mark, Meeting, Slot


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
def schedule(slot: Slot) -> None:
    """Make the slot's meetings match it. Those at which attendance was taken are left as they were."""
    days, existing = days_of(slot), {meeting.day: meeting for meeting in slot.meetings.all()}
    _drop(slot.meetings.exclude(day__in=days))
    days_off = list(slot.gallery.days_off.values_list("first_day", "last_day"))
    new = []
    for day in days:
        times = times_on(slot, day)
        if day not in existing:
            cancelled = any(first <= day <= last for first, last in days_off)
            new.append(
                Meeting(gallery=slot.gallery, slot=slot, title=slot.title, day=day, cancelled=cancelled, **times)
            )
        elif not existing[day].taken:
            state = Meeting.State.OPEN if times["ends"] > timezone.now() else existing[day].state
            slot.meetings.filter(day=day).update(title=slot.title, state=state, **times)
    Meeting.objects.bulk_create(new)


@transaction.atomic
def remove(slot: Slot) -> None:
    _drop(slot.meetings.all())
    slot.delete()


def _drop(meetings: QuerySet[Meeting]) -> None:
    """A meeting with excuses is cancelled instead of deleted, so that no mark is lost."""
    untaken = meetings.filter(taken=False)
    untaken.filter(~Exists(Mark.objects.filter(meeting=OuterRef("pk")))).delete()
    untaken.update(cancelled=True)


def _timetabled(days: DaysOff) -> QuerySet[Meeting]:
    return days.gallery.meetings.filter(slot__isnull=False, taken=False, day__range=(days.first_day, days.last_day))


@transaction.atomic
def add_days_off(days: DaysOff) -> int:
    """Returns how many meetings that cancels."""
    days.save()
    return _timetabled(days).update(cancelled=True)


@transaction.atomic
def remove_days_off(days: DaysOff) -> None:
    freed = _timetabled(days)
    for other in days.gallery.days_off.exclude(pk=days.pk):
        freed = freed.exclude(day__range=(other.first_day, other.last_day))
    freed.update(cancelled=False)
    days.delete()
