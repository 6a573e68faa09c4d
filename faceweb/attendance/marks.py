"""Judging meetings again when their facts change, storing the marks, and logging what changed."""

from collections.abc import Collection, Iterable
from dataclasses import fields
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance import evidence
from faceweb.attendance.judging import facts
from faceweb.attendance.judging.judge import judge
from faceweb.attendance.models import CheckIn, Decision, Leave, Mark, MarkChange
from faceweb.schedule.models import Meeting

MARK_FIELDS = [field.name for field in fields(facts.Mark)]


@transaction.atomic
def judge_again(meetings: Iterable[int], by: User | None = None, cause: str = "") -> int:
    """Bring these meetings' marks in line with the facts. Returns how many marks changed.

    `by` and `cause` go into the log.
    """
    return sum(_judge(meeting, None, by, cause) for meeting in lock(meetings))


@transaction.atomic
def judge_arrival(meetings: Iterable[int], people: Collection[int]) -> None:
    """The same after more check-ins of these people. At a meeting that is under way, no other mark can change."""
    for meeting in lock(meetings):
        is_under_way = meeting.held and meeting.state == Meeting.State.OPEN and timezone.now() < meeting.closing_time
        _judge(meeting, people if is_under_way else None, None, "")


def lock(meetings: Iterable[int]) -> list[Meeting]:
    """Always in the same order, so that two cameras wait for each other and never deadlock."""
    rows = Meeting.objects.filter(pk__in=set(meetings)).select_related("gallery")
    return list(rows.select_for_update(of=["self"]).order_by("pk"))


def worth_judging(meetings: QuerySet[Meeting]) -> QuerySet[Meeting]:
    """Most of a timetable is still to come, with nothing to judge."""
    this, day = OuterRef("pk"), OuterRef("day")
    return meetings.filter(
        Q(opens__lte=timezone.now())
        | ~Q(state=Meeting.State.OPEN)
        | Exists(Mark.objects.filter(meeting=this))
        | Exists(Decision.objects.filter(meeting=this))
        | Exists(CheckIn.objects.filter(meeting=this))
        | Exists(Leave.objects.filter(gallery=OuterRef("gallery"), first_day__lte=day, last_day__gte=day))
    )


def follow_the_clock() -> None:
    """Close the meetings that are over. Open again those that were closed while the clock was wrongly ahead."""
    now, is_open = timezone.now(), Q(state=Meeting.State.OPEN)
    meetings = Meeting.objects.order_by()
    due = [
        *meetings.filter(is_open, ends__lte=now).over(now).values_list("pk", flat=True),
        *meetings.filter(is_open, closes__lte=now).values_list("pk", flat=True),
        *meetings.filter(~is_open, ends__gt=now).not_over(now).values_list("pk", flat=True),
        *meetings.filter(~is_open, closes__gt=now).values_list("pk", flat=True),
    ]
    for meeting in due:  # One transaction for each, so that cameras are not kept waiting.
        judge_again([meeting])


def _judge(meeting: Meeting, people: Collection[int] | None, by: User | None, cause: str) -> int:
    now, found = timezone.now(), evidence.evidence_for(meeting, people)
    in_doubt = now >= meeting.closing_time and not meeting.confirmed and evidence.doubt_about(meeting) is not None
    register = judge(
        found.meeting,
        found.check_ins,
        evidence.leave_at(meeting, people),
        evidence.decisions_at(meeting, people),
        now,
        neighbours=found.neighbours,
        in_doubt=in_doubt,
    )
    if people is None:
        _store_state(meeting, register)
    stored = meeting.marks.all() if people is None else meeting.marks.filter(person__in=people)
    before = {row[0]: facts.Mark(*row[1:]) for row in stored.values_list("person", *MARK_FIELDS)}
    changed = sorted(
        each for each in before.keys() | register.marks.keys() if before.get(each) != register.marks.get(each)
    )
    _store_marks(meeting, {person: register.marks.get(person) for person in changed})
    logged = [
        _change(meeting, person, register.marks.get(person), now, by, cause)
        for person in changed
        # A camera that sees someone once more moves their times; that alone is no news.
        if by or cause or _summary(before.get(person)) != _summary(register.marks.get(person))
    ]
    return len(MarkChange.objects.bulk_create(logged))


def _summary(mark: facts.Mark | None) -> object:
    return mark and (mark.status, mark.source, mark.reason, mark.left)


def _store_state(meeting: Meeting, register: facts.Register) -> None:
    state = Meeting.State.CLOSED if register.is_over else Meeting.State.OPEN
    state = Meeting.State.TO_CONFIRM if register.to_confirm else state
    if (meeting.state, meeting.held) != (state, register.held):
        Meeting.objects.filter(pk=meeting.pk).update(state=state, held=register.held)


def _store_marks(meeting: Meeting, marks: dict[int, facts.Mark | None]) -> None:
    if gone := [person for person, mark in marks.items() if mark is None]:
        meeting.marks.filter(person__in=gone).delete()
    Mark.objects.bulk_create(
        (Mark(meeting_id=meeting.pk, person_id=person, **vars(mark)) for person, mark in marks.items() if mark),
        update_conflicts=True,
        unique_fields=["meeting", "person"],
        update_fields=MARK_FIELDS,
    )


def _change(
    meeting: Meeting, person: int, mark: facts.Mark | None, at: datetime, by: User | None, cause: str
) -> MarkChange:
    mark = mark or facts.Mark("", "")
    return MarkChange(
        meeting_id=meeting.pk,
        person_id=person,
        at=at,
        by_id=by.pk if by else None,
        status=mark.status,
        source=mark.source,
        reason=" ".join(dict.fromkeys(filter(None, [cause, mark.reason])))[:200],
        first_seen=mark.first_seen,
        last_seen=mark.last_seen,
    )
