"""Opening and closing meetings."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance import marking
from faceweb.attendance.models import Coverage, Meeting, Source, Status
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery

UNPLANNED_LENGTH = timedelta(hours=1)
UNPLANNED_GRACE = timedelta(minutes=15)  # it stays open this long after a watched camera's last frame
TOLERATED_GAP = timedelta(minutes=2)


@transaction.atomic
def open_now(gallery: Gallery) -> Meeting:
    """The meeting that is open or, if there is none, a new one outside the timetable."""
    Gallery.objects.select_for_update().get(pk=gallery.pk)
    now = timezone.now()
    return gallery.meetings.open_now() or gallery.meetings.create(
        title="Attendance", day=gallery.today(), opens=now, starts=now, ends=now + UNPLANNED_LENGTH
    )


@transaction.atomic
def cover(meeting_id: int, kiosk: int | None, since: datetime, until: datetime) -> None:
    """Note that a kiosk or, without one, a watched camera was sending frames."""
    meeting = marking.locked(meeting_id)
    if not meeting.coverage.filter(kiosk=kiosk, until__gte=since).update(until=until):
        meeting.coverage.create(kiosk=kiosk, since=since, until=until)
    # A kiosk that was switched off before the start has taken nobody's attendance.
    meeting.taken |= until >= meeting.starts
    if kiosk is None and meeting.late_after is None and meeting.state == Meeting.State.OPEN:
        meeting.ends = max(meeting.ends, until + UNPLANNED_GRACE)
    meeting.save()


def _has_gap(meeting: Meeting, stretches: list[Coverage]) -> bool:
    reached = meeting.starts
    for stretch in sorted(stretches, key=lambda stretch: stretch.since):
        if stretch.since > reached + TOLERATED_GAP:
            return True
        reached = max(reached, stretch.until)
    return meeting.ends > reached + TOLERATED_GAP


def a_kiosk_was_offline(meeting: Meeting) -> bool:
    """Each kiosk may stand at a door of its own, so each must have been there throughout."""
    kiosks = meeting.gallery.keys.filter(
        Q(revoked=None) | Q(revoked__gt=meeting.starts), scope=Key.Scope.KIOSK, created__lt=meeting.ends
    )
    # Where meetings overlap, a kiosk reports to only one of them.
    overlapping = meeting.gallery.meetings.filter(opens__lt=meeting.ends, ends__gt=meeting.starts)
    stretches = list(Coverage.objects.filter(meeting__in=overlapping, since__lt=meeting.ends))
    return any(_has_gap(meeting, [each for each in stretches if each.kiosk == kiosk.pk]) for kiosk in kiosks)


@transaction.atomic
def close(meeting_id: int, by: User | None = None) -> None:
    """Make the rest absent. By the clock, that needs attendance to have been taken throughout; staff may insist."""
    meeting, now = marking.locked(meeting_id), timezone.now()
    if by is None and (meeting.state != Meeting.State.OPEN or meeting.ends > now):
        return
    meeting.state = Meeting.State.CLOSED
    if by:
        meeting.taken, meeting.ends = True, max(min(meeting.ends, now), meeting.opens)
    if meeting.taken and not meeting.cancelled:
        if by is None and a_kiosk_was_offline(meeting):
            meeting.state = Meeting.State.TO_CONFIRM
        else:
            unmarked = meeting.expected().exclude(marks__meeting=meeting).values_list("pk", flat=True)
            marking.set_marks(meeting, list(unmarked), Status.ABSENT, by, source=Source.CLOSE)
    meeting.save()


def close_overdue() -> None:
    for pk in Meeting.objects.filter(state=Meeting.State.OPEN, ends__lte=timezone.now()).values_list("pk", flat=True):
        close(pk)
