"""Reading from the database the facts that bear on meetings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, fields
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Q, QuerySet

from faceweb.attendance.judging import doubt, facts
from faceweb.attendance.judging.attribution import counted_at
from faceweb.attendance.models import ATTENDED, CheckIn, Decision, Leave, Source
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


def first_seen(counted: list[facts.CheckIn]) -> datetime | None:
    """Nobody knows when a photo of the room was taken, so it gives no time."""
    return next((each.since for each in counted if each.source != Source.PHOTO), None)


def evidence_for(meeting: Meeting, people: Collection[int] | None = None) -> Evidence:
    """For everyone or, more quickly, for just these people."""
    standing = only_of(people, CheckIn.objects.filter(withdrawn=False))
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


def of_few_people(
    meetings: list[Meeting], people: Collection[int]
) -> Iterator[tuple[Meeting, Evidence, list[facts.Leave], list[facts.Decision]]]:
    """Their facts at many meetings, in a few queries. `judge` ignores the check-ins and leave of other times."""
    if not meetings:
        return
    around = around_any_of(meetings).not_cancelled() | Meeting.objects.filter(pk__in=[each.pk for each in meetings])
    expecting = {person: set(around.expecting(person).values_list("pk", flat=True)) for person in people}
    known = {
        each.pk: _fact_expecting(each, (person for person in people if each.pk in expecting[person])) for each in around
    }
    check_ins = _read_by("gallery", facts.CheckIn, only_of(people, CheckIn.objects.filter(withdrawn=False)))
    leave = _read_by("gallery", facts.Leave, only_of(people, Leave.objects.all()))
    decisions = _read_by("meeting", facts.Decision, only_of(people, Decision.objects.filter(withdrawn=False)))
    for meeting in meetings:
        this = known[meeting.pk]
        neighbours = [each for each in known.values() if _is_neighbour(each, this)]
        found = Evidence(this, neighbours, check_ins[meeting.gallery_id])
        yield meeting, found, leave[meeting.gallery_id], decisions[meeting.pk]


def around_any_of(meetings: Collection[Meeting]) -> MeetingQuerySet:
    """The meetings of their galleries and rooms, from when the first of them opens until the last closes."""
    galleries, rooms = {each.gallery_id for each in meetings}, {each.room_id for each in meetings} - {None}
    first, last = min(each.opens for each in meetings), max(each.closing_time for each in meetings)
    nearby = Meeting.objects.filter(Q(gallery__in=galleries) | Q(room__in=rooms), opens__lte=last)
    return nearby.filter(Q(ends__gte=first) | Q(closes__gte=first))


def _is_neighbour(other: facts.Meeting, meeting: facts.Meeting) -> bool:
    """What `evidence_for` asks of the database."""
    if not (other.opens < meeting.closes and meeting.opens < other.closes) or other.cancelled or other is meeting:
        return False
    return other.gallery == meeting.gallery or (meeting.room is not None and other.room == meeting.room)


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
    return _read(facts.Leave, only_of(people, covering))


def decisions_at(meeting: Meeting, people: Collection[int] | None) -> list[facts.Decision]:
    return _read(facts.Decision, only_of(people, meeting.decisions.filter(withdrawn=False)))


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
    return _fact_expecting(meeting, expected.order_by().values_list("pk", flat=True))


def _fact_expecting(meeting: Meeting, expected: Iterable[int]) -> facts.Meeting:
    return facts.Meeting(
        id=meeting.pk,
        gallery=meeting.gallery_id,
        day=meeting.day,
        opens=meeting.opens,
        starts=meeting.starts,
        ends=meeting.ends,
        closes=meeting.closing_time,
        expected=frozenset(expected),
        late_after=meeting.late_after,
        room=meeting.room_id,
        check_out=meeting.check_out,
        cancelled=meeting.cancelled,
        confirmed=meeting.confirmed,
    )


def only_of(people: Collection[int] | None, rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows if people is None else rows.filter(person__in=people)


def _read(kind: type[Fact], rows: QuerySet[Any]) -> list[Fact]:
    """A fact's fields have the names of its table's."""
    return [kind(*row) for row in rows.order_by().values_list(*(field.name for field in fields(kind)))]


def _read_by(column: str, kind: type[Fact], rows: QuerySet[Any]) -> defaultdict[int, list[Fact]]:
    found = defaultdict(list)
    for key, *values in rows.order_by().values_list(column, *(field.name for field in fields(kind))):
        found[key].append(kind(*values))
    return found
