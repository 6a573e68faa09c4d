"""What staff do with one meeting: find or start it, change it, cancel it, finish it and reopen it."""

import copy
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.galleries.models import Gallery, Group
from faceweb.schedule import timetable
from faceweb.schedule.models import CLOSING_TIME, EARLIEST_CAMERA, Meeting
from faceweb.schedule.signals import announce

UNPLANNED_LENGTH = timedelta(hours=1)
GRACE = timedelta(minutes=15)  # an unplanned or reopened meeting stays open this long after its camera's last frame
NEAR = timedelta(hours=1)  # a meeting that starts or ended within this is probably the one that staff mean


@dataclass(frozen=True)
class Candidates:
    """The meetings that “Take attendance” could mean."""

    open: list[Meeting]
    coming: list[Meeting]
    just_over: list[Meeting]

    @property
    def soon(self) -> list[Meeting]:
        return [meeting for meeting in self.coming if meeting.starts - timezone.now() <= NEAR]

    @property
    def evident(self) -> Meeting | None:
        """The one that is meant, if there is no doubt."""
        likely = self.open or self.soon
        recent = [meeting for meeting in self.just_over if not self.open or meeting.ends > timezone.now()]
        return likely[0] if len(likely) == 1 and not recent else None

    def __bool__(self) -> bool:
        return bool(self.open or self.coming or self.just_over)


def candidates(gallery: Gallery) -> Candidates:
    now, meetings = timezone.now(), gallery.meetings.not_cancelled()
    midnight = datetime.combine(gallery.today() + timedelta(days=1), time(), gallery.zone)
    horizon = min(max(midnight, now + NEAR), now + EARLIEST_CAMERA)
    return Candidates(
        open=list(meetings.open_at(now)),
        coming=list(meetings.filter(opens__gt=now, starts__lte=horizon)),
        just_over=list(
            meetings.over(now)
            .alias(closed=CLOSING_TIME)
            .filter(ends__gt=now - EARLIEST_CAMERA)
            .exclude(ends__lte=now - NEAR, closed__lte=now - NEAR)
            .exclude(late_after=None, held=False)
        ),
    )


@transaction.atomic
def start_unplanned(gallery: Gallery, by: User | None, groups: Collection[Group] = ()) -> Meeting:
    """A meeting outside the timetable, from now. If one is open for the same people, that is joined instead."""
    Gallery.objects.select_for_update().get(pk=gallery.pk).check_not_archived()
    now = timezone.now()
    for meeting in gallery.meetings.open_at(now).filter(late_after=None):
        if set(meeting.groups.all()) == set(groups):
            return meeting
    meeting = gallery.meetings.create(
        title="Attendance",
        day=gallery.today(),
        opens=now,
        starts=now,
        ends=now + UNPLANNED_LENGTH,
        check_out=gallery.check_out,
    )
    meeting.groups.set(groups)
    announce([meeting], by, "")
    return meeting


def open_now(gallery: Gallery) -> Meeting:
    """For programs, which cannot be asked: the meeting that is open, or else about to start, or else a new one."""
    found = candidates(gallery)
    return next(iter(found.open or found.soon), None) or start_unplanned(gallery, None)


def locked(meeting: Meeting) -> Meeting:
    return Meeting.objects.select_for_update().get(pk=meeting.pk)


@transaction.atomic
def edit(meeting: Meeting, details: dict[str, Any], groups: Collection[Group], by: User) -> None:
    """Change this one meeting. It then no longer follows its line of the timetable."""
    meeting = locked(meeting)
    before = copy.copy(meeting)
    timetable.change_meeting(meeting, details | {"edited": True})
    meeting.groups.set(groups)
    announce([before, meeting], by, gettext_noop("The meeting was changed."))


@transaction.atomic
def set_cancelled(meeting: Meeting, cancelled: bool, by: User | None) -> None:
    Meeting.objects.filter(pk=meeting.pk).update(cancelled_by_hand=cancelled)
    cause = gettext_noop("The meeting was cancelled.") if cancelled else gettext_noop("The meeting was restored.")
    announce([meeting], by, cause)


@transaction.atomic
def close(meeting: Meeting, by: User | None) -> None:
    """Staff say that it was held and is over, so whoever has no mark is absent."""
    meeting, now = locked(meeting), timezone.now()
    if meeting.cancelled or not meeting.has_started:
        raise RefusedError(_("The meeting is cancelled or has not started, so nobody can be absent from it."))
    before = copy.copy(meeting)
    meeting.confirmed = True
    if now < meeting.closing_time:
        meeting.closes = now
    meeting.save()
    announce([before, meeting], by, "")


@transaction.atomic
def finish(meeting: Meeting, by: User) -> bool:
    """Staff put the camera away. That closes the meeting only if someone was checked in; returns whether it did."""
    meeting = locked(meeting)
    if meeting.held and meeting.has_started:
        close(meeting, by)
        return True
    if meeting.is_unplanned and timezone.now() < meeting.closing_time:
        meeting.closes = timezone.now()
        meeting.save()
        announce([meeting], by, "")
    return False


@transaction.atomic
def reopen(meeting: Meeting, by: User) -> None:
    """Take check-ins again, until its planned end or for a short while."""
    meeting, now = locked(meeting), timezone.now()
    if meeting.cancelled:
        raise RefusedError(_("The meeting is cancelled. Restore it first."))
    if now >= meeting.closing_time:
        meeting.closes = None if meeting.ends >= now + GRACE else now + GRACE
        meeting.confirmed = False
        meeting.save()
        announce([meeting], by, gettext_noop("The meeting was reopened."))


def keep_open(meeting: Meeting, last_frame: datetime) -> None:
    """A meeting with no planned end lasts for as long as staff keep its camera running. Give it locked."""
    if last_frame >= meeting.closing_time or meeting.confirmed or meeting.edited:
        return
    if meeting.closes and meeting.closes > max(meeting.ends, timezone.now()):
        meeting.closes = max(meeting.closes, last_frame + GRACE)
    elif meeting.is_unplanned and not meeting.closes:
        meeting.ends = max(meeting.ends, last_frame + GRACE)
    meeting.save(update_fields=["closes", "ends"])
