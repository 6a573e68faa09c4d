"""Judging meetings again when their facts change, storing the marks, and logging what changed."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import fields, replace
from datetime import datetime

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance import evidence, signals
from faceweb.attendance.judging import facts
from faceweb.attendance.judging.judge import judge
from faceweb.attendance.models import CheckIn, Decision, Leave, Mark, MarkChange, Source
from faceweb.schedule.models import Meeting

MARK_FIELDS = [field.name for field in fields(facts.Mark)]
WITHOUT_CHECK_IN = (Source.HAND, Source.API, Source.LEAVE, Source.CLOSE)
MAX_JUDGED_APART = 10  # people. For more, reading each meeting whole is as quick


@transaction.atomic
def judge_again(meetings: Iterable[int], by: User | None = None, cause: str = "") -> int:
    """Bring these meetings' marks in line with the facts. Returns how many marks changed.

    `by` and `cause` go into the log. The cause is one English sentence, which is translated when it is shown.
    """
    return sum(_judge(meeting, None, by, cause) for meeting in lock(meetings))


@transaction.atomic
def judge_people(meetings: Iterable[int], people: Collection[int], by: User | None, cause: str) -> int:
    """The same, when only these people's facts have changed. The many meetings of the past are read all together."""
    locked, now = lock(meetings), timezone.now()
    settled = _settled(locked, people) if len(people) <= MAX_JUDGED_APART else []
    registers = {}
    for meeting, found, leave, decisions in evidence.of_few_people(settled, people):
        known = replace(found.meeting, confirmed=meeting.held)  # The others' facts have shown that, and left no doubt.
        register = judge(known, found.check_ins, leave, decisions, now, neighbours=found.neighbours)
        if register.held == meeting.held:
            registers[meeting.pk] = register
    whole = sum(_judge(each, None, by, cause) for each in locked if each.pk not in registers)
    return whole + _store(registers, people, by, cause)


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
    has_closed = people is None and _store_state(meeting, register)
    changed = _store({meeting.pk: register}, people, by, cause)
    if has_closed:
        signals.meeting_closed.send(None, meeting=meeting.pk)
    return changed


def _settled(meetings: list[Meeting], people: Collection[int]) -> list[Meeting]:
    """Those that are closed and either were not held, or would count as held without these people."""
    others = Mark.objects.filter(meeting=OuterRef("pk")).exclude(person__in=people).exclude(source__in=WITHOUT_CHECK_IN)
    closed = Meeting.objects.filter(pk__in=[each.pk for each in meetings], state=Meeting.State.CLOSED)
    settled = closed.over(timezone.now()).filter(Q(held=False) | Q(confirmed=True) | Exists(others))
    chosen = set(settled.values_list("pk", flat=True))
    return [each for each in meetings if each.pk in chosen]


def _store(registers: dict[int, facts.Register], people: Collection[int] | None, by: User | None, cause: str) -> int:
    """By meeting. They hold the marks of these people or, with None, of everyone."""
    now, stored = timezone.now(), Mark.objects.filter(meeting__in=registers)
    rows = evidence.only_of(people, stored).values_list("meeting", "person", *MARK_FIELDS)
    before = {row[:2]: facts.Mark(*row[2:]) for row in rows}
    after = {(meeting, person): mark for meeting, each in registers.items() for person, mark in each.marks.items()}
    changed = sorted(place for place in before.keys() | after.keys() if before.get(place) != after.get(place))
    _store_marks({place: after.get(place) for place in changed})
    logged = [
        _change(place, after.get(place), now, by, cause)
        for place in changed
        # A camera that sees someone once more moves their times; that alone is no news.
        if by or cause or _summary(before.get(place)) != _summary(after.get(place))
    ]
    if logged:
        signals.marks_changed.send(None, changes=MarkChange.objects.bulk_create(logged))
    return len(logged)


def _summary(mark: facts.Mark | None) -> object:
    return mark and (mark.status, mark.source, mark.reason, mark.left)


def _store_state(meeting: Meeting, register: facts.Register) -> bool:
    """Returns whether that closes a meeting that was held."""
    state = Meeting.State.CLOSED if register.is_over else Meeting.State.OPEN
    state = Meeting.State.TO_CONFIRM if register.to_confirm else state
    if (meeting.state, meeting.held) == (state, register.held):
        return False
    Meeting.objects.filter(pk=meeting.pk).update(state=state, held=register.held)
    return state == Meeting.State.CLOSED and register.held


def _store_marks(marks: dict[tuple[int, int], facts.Mark | None]) -> None:
    """By meeting and person."""
    gone = defaultdict(list)
    for (meeting, person), mark in marks.items():
        if mark is None:
            gone[meeting].append(person)
    for meeting, people in gone.items():
        Mark.objects.filter(meeting=meeting, person__in=people).delete()
    Mark.objects.bulk_create(
        (Mark(meeting_id=meeting, person_id=person, **vars(mark)) for (meeting, person), mark in marks.items() if mark),
        update_conflicts=True,
        unique_fields=["meeting", "person"],
        update_fields=MARK_FIELDS,
    )


def _change(place: tuple[int, int], mark: facts.Mark | None, at: datetime, by: User | None, cause: str) -> MarkChange:
    (meeting, person), mark = place, mark or facts.Mark("", "")
    return MarkChange(
        meeting_id=meeting,
        person_id=person,
        at=at,
        by_id=by.pk if by else None,
        status=mark.status,
        source=mark.source,
        reason=" ".join(dict.fromkeys(filter(None, [cause, mark.reason])))[:200],
        first_seen=mark.first_seen,
        last_seen=mark.last_seen,
    )
