"""The one place where marks come from."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime

from faceweb.attendance.judging import stretches
from faceweb.attendance.judging.attribution import counted_at
from faceweb.attendance.judging.facts import CheckIn, Decision, Leave, Mark, Meeting, Register, Source, Status


def judge(
    meeting: Meeting,
    check_ins: Iterable[CheckIn],
    leave: Iterable[Leave],
    decisions: Iterable[Decision],
    now: datetime,
    *,
    neighbours: Collection[Meeting] = (),
    in_doubt: bool = False,
) -> Register:
    """Everyone's mark at one meeting. The order of the facts does not matter.

    `neighbours` are the meetings that overlap it, in its gallery or its room. `in_doubt` says that a camera may have
    missed someone; then nobody is absent until staff confirm it.
    """
    decided = {decision.person: decision for decision in decisions}
    evidence = _evidence(meeting, neighbours, check_ins, decided)
    excused = _excuses(meeting, leave, decided)

    held = meeting.confirmed or bool(evidence) or any(_shows_it_was_held(each, meeting) for each in decided.values())
    is_over = now >= meeting.closes
    has_absentees = held and is_over and not meeting.cancelled
    to_confirm = has_absentees and in_doubt and not meeting.confirmed

    marks = {}
    for person in meeting.expected | evidence.keys() | decided.keys():
        decision, seen = decided.get(person), evidence.get(person, [])
        if mark := _mark(meeting, decision, seen, excused.get(person)):
            marks[person] = _with_times(mark, meeting, decision, seen)
        elif has_absentees and not to_confirm and person in meeting.expected and not _cleared(decision, meeting.closes):
            marks[person] = Mark(Status.ABSENT, Source.CLOSE)
    return Register(marks, held, is_over, to_confirm)


def status_on_arrival(late_after: datetime | None, arrival: datetime) -> Status:
    return Status.LATE if late_after and arrival > late_after else Status.PRESENT


def _mark(meeting: Meeting, decision: Decision | None, seen: list[CheckIn], leave: Leave | None) -> Mark | None:
    """The first rule that applies: a decision, a check-in, leave."""
    if decision and decision.status and not _gives_way(decision, meeting, bool(seen), bool(leave)):
        return Mark(decision.status, decision.source, decision.reason)
    if seen:
        first = seen[0]
        # Nobody knows when a photo of the room was taken, so it makes nobody late.
        status = Status.PRESENT if first.source == Source.PHOTO else status_on_arrival(meeting.late_after, first.since)
        return Mark(status, first.source, first.reason)
    if leave:
        return Mark(Status.EXCUSED, Source.LEAVE, leave.reason)
    return None


def _with_times(mark: Mark, meeting: Meeting, decision: Decision | None, seen: list[CheckIn]) -> Mark:
    timed = [check_in for check_in in seen if check_in.source != Source.PHOTO]
    inside = stretches.in_to_out(timed) if meeting.check_out else stretches.first_to_last(timed)
    if decision:
        inside = stretches.corrected(inside, decision)
    if not inside:
        return mark
    first, last = inside[0], inside[-1]
    left = last.until is not None and (meeting.check_out or bool(decision and decision.until))
    latest_sign = max(filter(None, [last.since, last.until, *(check_in.until for check_in in timed)]))
    counts = mark.status != Status.ABSENT
    return replace(
        mark,
        first_seen=first.since or first.until,
        last_seen=last.until if left else latest_sign,
        worked=stretches.total(inside, decision.breaks if decision else None) if counts else None,
        incomplete=counts and any(stretch.length is None for stretch in inside),
        left=left,
        sighting_id=timed[0].sighting if timed else None,
    )


def _evidence(
    meeting: Meeting, neighbours: Collection[Meeting], check_ins: Iterable[CheckIn], decided: dict[int, Decision]
) -> dict[int, list[CheckIn]]:
    """The check-ins that count here, for each person who has any."""
    by_person = defaultdict(list)
    for check_in in check_ins:
        by_person[check_in.person].append(check_in)
    evidence = {}
    for person, theirs in by_person.items():
        counted = counted_at(meeting, neighbours, theirs)
        if standing := [check_in for check_in in counted if not _cleared(decided.get(person), check_in.since)]:
            evidence[person] = standing
    return evidence


def _excuses(meeting: Meeting, leave: Iterable[Leave], decided: dict[int, Decision]) -> dict[int, Leave]:
    """The latest leave that covers the meeting, for each person whom it expects."""
    return {
        each.person: each
        for each in sorted(leave, key=lambda each: (each.at, each.reason))
        if each.first_day <= meeting.day <= each.last_day
        and each.person in meeting.expected
        and not meeting.cancelled
        and not _cleared(decided.get(each.person), each.at)
    }


def _cleared(decision: Decision | None, moment: datetime) -> bool:
    """Whether staff cleared the mark after something that happened at this moment."""
    return decision is not None and not decision.status and decision.at >= moment


def _gives_way(decision: Decision, meeting: Meeting, was_seen: bool, has_leave: bool) -> bool:
    """An excuse given in advance is leave, so someone who comes anyway is present.

    An absence that was stored with a reason, though no staff decided it, ranks last like any other absence.
    """
    if decision.source == Source.CLOSE:
        return was_seen or has_leave
    return was_seen and decision.status == Status.EXCUSED and decision.at < meeting.starts


def _shows_it_was_held(decision: Decision, meeting: Meeting) -> bool:
    return decision.status not in ("", Status.EXCUSED) and decision.at >= meeting.opens
