"""Cancelling many meetings for one cause, such as the site's holidays. Those that were held stay."""

from datetime import date

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.schedule.models import DaysOff, Holiday, Meeting, MeetingQuerySet
from faceweb.schedule.signals import announce


class Closures:
    """The days on which a gallery does not meet."""

    def __init__(self, gallery: Gallery) -> None:
        self._periods: dict[str, list[DaysOff | Holiday]] = {
            "on_day_off": list(gallery.days_off.all()) if gallery.pk else [],
            "on_holiday": list(Holiday.objects.all()) if gallery.observes_holidays else [],
        }

    def causes_on(self, day: date) -> dict[str, bool]:
        return {
            cause: any(each.first_day <= day <= each.last_day for each in periods)
            for cause, periods in self._periods.items()
        }


@transaction.atomic
def add_holiday(holiday: Holiday, by: User | None) -> int:
    """Returns how many meetings that cancels."""
    holiday.save()
    falling = Meeting.objects.timetabled().filter(day__range=(holiday.first_day, holiday.last_day), held=False)
    return set_cause(
        falling.filter(gallery__observes_holidays=True), "on_holiday", True, by, gettext_noop("A holiday was added.")
    )


@transaction.atomic
def remove_holiday(holiday: Holiday, by: User | None) -> int:
    holiday.delete()
    return set_cause(
        Meeting.objects.filter(~_on_a_holiday()), "on_holiday", False, by, gettext_noop("A holiday was removed.")
    )


@transaction.atomic
def follow_holidays(gallery: Gallery, by: User | None) -> None:
    if gallery.observes_holidays:
        falling = gallery.meetings.timetabled().filter(_on_a_holiday(), held=False)
        set_cause(falling, "on_holiday", True, by, gettext_noop("The gallery now observes holidays."))
    else:
        set_cause(
            gallery.meetings.all(), "on_holiday", False, by, gettext_noop("The gallery now works through holidays.")
        )


def set_cause(meetings: MeetingQuerySet, cause: str, applies: bool, by: User | None, reason: str) -> int:
    """Set or clear one cause of cancellation. Returns how many meetings that cancels or brings back."""
    rows = meetings.exclude(**{cause: applies})
    changed = list(rows)
    rows.update(**{cause: applies})
    announce(changed, by, reason)
    for meeting in changed:
        setattr(meeting, cause, False)
    return sum(not meeting.cancelled for meeting in changed)


def _on_a_holiday() -> Exists:
    return Exists(Holiday.objects.filter(first_day__lte=OuterRef("day"), last_day__gte=OuterRef("day")))
