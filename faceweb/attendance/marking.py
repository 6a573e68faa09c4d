"""Every way in which a mark is made or changed. Each locks the meeting, so two cameras make one mark."""

from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance.models import BY_CAMERA, Mark, MarkChange, Meeting, Source, Status
from faceweb.core.errors import RefusedError
from faceweb.history.models import Sighting
from faceweb.people.models import ConsentState


def locked(meeting: int) -> Meeting:
    return Meeting.objects.select_for_update().get(pk=meeting)


@transaction.atomic
def check_in(
    meeting_id: int,
    person: int,
    at: datetime,
    source: Source,
    sighting: Sighting | None,
    *,
    by: User | None = None,
    reason: str = "",
) -> Mark | None:
    """A camera saw someone. Returns their mark, or None if they cannot be checked in.

    It never overrides staff, and a second glance only moves "last seen".
    """
    meeting = Meeting.objects.select_for_update().running_at(at).filter(pk=meeting_id).first()
    if meeting is None or not meeting.expected().filter(pk=person, consent=ConsentState.GIVEN).exists():
        return None
    mark = meeting.marks.filter(person=person).first() or Mark(meeting=meeting, person_id=person, source=Source.CLOSE)
    is_first = mark.first_seen is None or at < mark.first_seen
    if is_first:
        mark.first_seen, mark.sighting = at, sighting
    mark.last_seen = max(mark.last_seen or at, at)
    if is_first and mark.source in (*BY_CAMERA, Source.CLOSE) and mark.status != meeting.status_at(at):
        mark.status, mark.source, mark.reason = meeting.status_at(at), source, reason
        meeting.changes.create(person_id=person, status=mark.status, source=source, by=by, reason=reason)
        Meeting.objects.filter(pk=meeting.pk, taken=False).update(taken=True)
    mark.save()
    if sighting:
        Sighting.objects.filter(pk=sighting.pk).update(checked_in=True)
    return mark


def still_there(meeting: int, person: int, at: datetime) -> None:
    Mark.objects.filter(meeting=meeting, person=person, last_seen__lt=at).update(last_seen=at)


@transaction.atomic
def set_marks(
    meeting: Meeting,
    people: Collection[int],
    status: str,
    by: User | None,
    reason: str = "",
    source: Source = Source.HAND,
) -> int:
    """Set marks or, with an empty status, remove them. Returns how many changed."""
    meeting = locked(meeting.pk)
    marks = {mark.person_id: mark for mark in meeting.marks.all()}
    if not set(people) <= set(meeting.expected().values_list("pk", flat=True)) | set(marks):
        raise RefusedError("Only those who are members on the day of the meeting can be marked.")
    if meeting.cancelled:
        raise RefusedError("The meeting is cancelled. Restore it first.")
    before = {pk: (mark.status, mark.source, mark.reason) for pk, mark in marks.items()}
    changed = [pk for pk in set(people) if (before.get(pk) != (status, source, reason) if status else pk in marks)]
    if status:
        meeting.marks.filter(person__in=changed).update(status=status, source=source, reason=reason)
        Mark.objects.bulk_create(
            Mark(meeting=meeting, person_id=pk, status=status, source=source, reason=reason)
            for pk in changed
            if pk not in marks
        )
    else:
        meeting.marks.filter(person__in=changed).delete()
    MarkChange.objects.bulk_create(
        MarkChange(meeting=meeting, person_id=pk, by=by, status=status, source=source, reason=reason) for pk in changed
    )
    if changed and timezone.now() >= meeting.opens:  # A mark made in advance does not mean that the meeting was held.
        evidence = meeting.marks.exclude(status=Status.EXCUSED), meeting.coverage.filter(until__gte=meeting.starts)
        Meeting.objects.filter(pk=meeting.pk).update(taken=any(rows.exists() for rows in evidence))
    return len(changed)
