"""Reading from the database the facts that bear on one meeting."""

from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import timedelta
from typing import Any, TypeVar

from django.db.models import Q, QuerySet

from faceweb.attendance.judging import doubt, facts
from faceweb.attendance.judging.attribution import counted_at
from faceweb.attendance.models import ATTENDED, CheckIn, Source
from faceweb.devices.models import Key
from faceweb.schedule.models import Meeting, MeetingQuerySet

Fact = TypeVar("Fact", facts.CheckIn, facts.Leave, facts.Decision, doubt.Coverage)

MAX_UNTIED_LENGTH = timedelta(minutes=1)  # of a check-in that is tied to no meeting


@dataclass(frozen=True)
class Evidence:
    meeting: facts.Meeting
    neighbours: list[facts.Meeting]
    check_ins: list[facts.CheckIn]

    def counted(self, person: int) -> list[facts.CheckIn]:
        return counted_at(self.meeting, self.neighbours, (each for each in self.check_ins if each.person == person))


def evidence_for(meeting: Meeting, people: Collection[int] | None = None) -> Evidence:
    """For everyone or, more quickly, for just these people."""
    standing = _of(people, CheckIn.objects.filter(withdrawn=False))
    untied = standing.filter(tied=False, gallery=meeting.gallery_id)
    start = meeting.opens - MAX_UNTIED_LENGTH
    check_ins = _read(facts.CheckIn, untied.filter(since__range=(start, meeting.closing_time)))
    # Neighbours matter only to check-ins that are not tied.
    neighbours = list(overlapping(meeting).not_cancelled().exclude(pk=meeting.pk)) if check_ins else []
    nearby = [meeting, *(each for each in neighbours if each.gallery_id == meeting.gallery_id)]
    if (earliest := min(each.opens for each in nearby) - MAX_UNTIED_LENGTH) < start:
        check_ins += _read(facts.CheckIn, untied.filter(since__gte=earliest, since__lt=start))
    check_ins += _read(facts.CheckIn, standing.filter(tied=True, meeting__in=nearby))
    return Evidence(_fact(meeting, people), [_fact(each, people) for each in neighbours], check_ins)


def in_gallery_or_room_of(meeting: Meeting) -> Q:
    """A condition on meetings or on keys."""
    in_gallery = Q(gallery=meeting.gallery_id)
    return in_gallery | Q(room=meeting.room_id) if meeting.room_id else in_gallery


def overlapping(meeting: Meeting) -> MeetingQuerySet:
    """The meetings that are open at some moment when this one is, in its gallery or its room."""
    here = in_gallery_or_room_of(meeting)
    return (
        Meeting.objects.filter(here, opens__lt=meeting.closing_time).not_over(meeting.opens).select_related("gallery")
    )


def leave_at(meeting: Meeting, people: Collection[int] | None) -> list[facts.Leave]:
    covering = meeting.gallery.leave.filter(first_day__lte=meeting.day, last_day__gte=meeting.day)
    return _read(facts.Leave, _of(people, covering))


def decisions_at(meeting: Meeting, people: Collection[int] | None) -> list[facts.Decision]:
    return _read(facts.Decision, _of(people, meeting.decisions.filter(withdrawn=False)))


def doubt_about(meeting: Meeting) -> doubt.Doubt | None:
    here = in_gallery_or_room_of(meeting)
    kiosks = Key.objects.filter(
        here, Q(revoked=None) | Q(revoked__gt=meeting.starts), scope__in=Key.AT_DOORS, created__lt=meeting.ends
    )
    coverage = _read(doubt.Coverage, meeting.coverage.all())
    other_check_ins = meeting.check_ins.filter(withdrawn=False).exclude(source=Source.CAMERA)
    by_staff = meeting.decisions.filter(withdrawn=False, status__in=ATTENDED)
    return doubt.doubt_about(
        _fact(meeting, ()),
        coverage,
        list(kiosks.values_list("pk", flat=True)),
        has_other_evidence=bool(coverage) and (other_check_ins.exists() or by_staff.exists()),
    )


def _fact(meeting: Meeting, people: Collection[int] | None) -> facts.Meeting:
    expected = meeting.expected() if people is None else meeting.expected().filter(pk__in=people)
    return facts.Meeting(
        id=meeting.pk,
        gallery=meeting.gallery_id,
        day=meeting.day,
        opens=meeting.opens,
        starts=meeting.starts,
        ends=meeting.ends,
        closes=meeting.closing_time,
        expected=frozenset(expected.order_by().values_list("pk", flat=True)),
        late_after=meeting.late_after,
        room=meeting.room_id,
        check_out=meeting.check_out,
        cancelled=meeting.cancelled,
        confirmed=meeting.confirmed,
    )


def _of(people: Collection[int] | None, rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows if people is None else rows.filter(person__in=people)


def _read(kind: type[Fact], rows: QuerySet[Any]) -> list[Fact]:
    """A fact's fields have the names of its table's."""
    return [kind(*row) for row in rows.order_by().values_list(*(field.name for field in fields(kind)))]
