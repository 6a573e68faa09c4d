"""Marks and times that staff set. Each action is logged, and each can be undone."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.attendance import evidence, marks
from faceweb.attendance.judging.judge import status_on_arrival
from faceweb.attendance.models import ATTENDED, Decision, MarkChange, Source, Status
from faceweb.core.errors import RefusedError
from faceweb.schedule.models import Meeting

MAX_DISTANCE = timedelta(hours=12)  # from the meeting, of a time that staff give
CLEARED = gettext_noop("The mark was cleared.")


@dataclass(frozen=True)
class Times:
    """Whatever is left out stays as it was."""

    since: datetime | None = None
    until: datetime | None = None
    breaks: timedelta | None = None


@transaction.atomic
def decide(
    meeting: Meeting,
    people: Collection[int],
    status: str,
    by: User | None,
    reason: str = "",
    source: Source = Source.HAND,
    times: Times | None = None,
) -> int:
    """Set marks. Times that staff gave before are kept, unless new ones are given. Returns how many marks changed."""
    meeting, standing = _begin(meeting, people)
    new = []
    for person in set(people):
        old = standing.get(person)
        wanted = {"status": status, "source": source, "reason": reason, **vars(times or _times_of(old))}
        is_same = old and all(getattr(old, name) == value for name, value in wanted.items())
        # What staff said in advance weighs less than the same, said once the meeting has begun.
        is_outdated = old and old.at < meeting.starts <= timezone.now()
        if not is_same or is_outdated:
            new.append(Decision(meeting=meeting, person_id=person, by=by, **wanted))
    meeting.decisions.filter(person__in=[each.person_id for each in new]).update(withdrawn=True)
    Decision.objects.bulk_create(new)
    return _judge(meeting, people, by, gettext_noop("The times were corrected.") if times else "")


@transaction.atomic
def set_times(
    meeting: Meeting,
    person: int,
    times: Times,
    by: User | None,
    reason: str,
    source: Source = Source.HAND,
    status: str = "",
    *,
    replace: bool = False,
) -> None:
    """Add or correct someone's times. Unless a status is given, it follows from their arrival.

    With `replace`, a time that is left out goes back to the cameras', though staff gave one before.
    """
    meeting, standing = _begin(meeting, [person])
    mark, earlier = meeting.marks.filter(person=person).first(), _times_of(standing.get(person))
    first_seen = mark.first_seen if mark else None
    if not replace:
        times = Times(**vars(earlier) | {name: value for name, value in vars(times).items() if value is not None})
    if earlier.since:
        first_seen = evidence.first_seen(evidence.evidence_for(meeting, [person]).counted(person))
    _check_times(meeting, times, first_seen)
    if not reason.strip():
        raise RefusedError(_("Give a reason for changing the times."))
    if not status and times.since != earlier.since and (arrival := times.since or first_seen):
        status = status_on_arrival(meeting.late_after, arrival)
    elif not status:
        status = mark.status if mark and mark.status in ATTENDED else Status.PRESENT
    decide(meeting, [person], status, by, reason, source, times)


@transaction.atomic
def clear(meeting: Meeting, people: Collection[int], by: User, reason: str = "") -> int:
    """Take back staff's marks, so that the evidence shows again. Where there is none of staff's, set that aside."""
    meeting, standing = _begin(meeting, people)
    by_staff = {person for person, decision in standing.items() if decision.status}
    marked = set(meeting.marks.filter(person__in=people).values_list("person", flat=True))
    meeting.decisions.filter(person__in=by_staff | marked).update(withdrawn=True)
    Decision.objects.bulk_create(
        Decision(meeting=meeting, person_id=person, source=Source.HAND, reason=reason, by=by)
        for person in marked - by_staff
    )
    return _judge(meeting, people, by, f"{CLEARED} {reason}".strip())


@transaction.atomic
def take_back(decision: Decision, by: User) -> None:
    meeting, _standing = _begin(decision.meeting, [decision.person_id])
    meeting.decisions.filter(pk=decision.pk).update(withdrawn=True)
    marks.judge_again([meeting.pk], by, gettext_noop("A decision was taken back."))


@transaction.atomic
def restore(decision: Decision, by: User) -> None:
    meeting, _standing = _begin(decision.meeting, [decision.person_id])
    meeting.decisions.filter(person=decision.person_id).update(withdrawn=True)
    meeting.decisions.filter(pk=decision.pk).update(withdrawn=False)
    marks.judge_again([meeting.pk], by, gettext_noop("An earlier decision was restored."))


def markable(meeting: Meeting) -> set[int]:
    """The members on its day, expected or not, and anyone else who has had a mark there."""
    members = meeting.gallery.memberships.on(meeting.day).values_list("person", flat=True)
    return {
        *members,
        *(person for rows in (meeting.marks, meeting.decisions) for (person,) in rows.values_list("person")),
    }


def _begin(meeting: Meeting, people: Collection[int]) -> tuple[Meeting, dict[int, Decision]]:
    """Lock the meeting, check that these people can be marked, and return the decisions that stand for them."""
    [meeting] = marks.lock([meeting.pk])
    if not set(people) <= markable(meeting):
        raise RefusedError(_("Only those who are members on the day of the meeting can be marked."))
    if meeting.cancelled:
        raise RefusedError(_("The meeting is cancelled. Restore it first."))
    return meeting, {each.person_id: each for each in meeting.decisions.filter(person__in=people, withdrawn=False)}


def _judge(meeting: Meeting, people: Collection[int], by: User | None, cause: str) -> int:
    """How many of these people's marks changed. Others' may change too, if the meeting now counts as held."""
    latest = MarkChange.objects.values_list("pk", flat=True).first() or 0
    marks.judge_again([meeting.pk], by, cause)
    return meeting.changes.filter(pk__gt=latest, person__in=people).count()


def _times_of(decision: Decision | None) -> Times:
    return Times(decision.since, decision.until, decision.breaks) if decision else Times()


def _check_times(meeting: Meeting, times: Times, first_seen: datetime | None) -> None:
    for moment in filter(None, (times.since, times.until)):
        if not meeting.starts - MAX_DISTANCE <= moment <= meeting.ends + MAX_DISTANCE:
            raise RefusedError(
                _("The times must be within twelve hours of the meeting, and they must leave after they arrive.")
            )
    arrival = times.since or first_seen
    if not arrival and (times.until or times.breaks):
        raise RefusedError(_("No camera saw them arrive, so give that time too."))
    if arrival and times.until and times.until - arrival <= (times.breaks or timedelta()):
        raise RefusedError(
            _("They must leave after they arrive, and the breaks must be shorter than the time between.")
        )
