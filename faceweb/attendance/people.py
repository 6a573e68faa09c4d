"""What becomes of attendance when two people are merged, or one is erased."""

from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.attendance import marks
from faceweb.attendance.models import ATTENDED, Badge, Decision, Source, Status
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting


def combine(kept: Person, double: Person, by: User) -> None:
    """Give one person all the facts of their double. Combine their memberships first.

    Where staff marked both at one meeting, the decision with times stands, or else the better mark. The other is
    kept, and can be restored.
    """
    both = [kept, double]
    # One's leave or group can meet the other's membership at a meeting where neither has a mark yet.
    in_their_galleries = Meeting.objects.filter(gallery__in=kept.memberships.values("gallery"))
    affected = {*marks.worth_judging(in_their_galleries).values_list("pk", flat=True)}
    meetings = marks.lock(affected | _meetings_of(kept) | _meetings_of(double))
    standing = Decision.objects.filter(person__in=both, withdrawn=False)
    for one, other in (both, both[::-1]):  # Clearing one record's mark was not meant to hide the other's.
        accounted_for = other.marks.exclude(source=Source.CLOSE).values("meeting")
        standing.filter(person=one, status="", meeting__in=accounted_for).update(withdrawn=True)
    best = {each.meeting_id: each.pk for each in sorted(standing, key=_precedence)}
    standing.exclude(pk__in=best.values()).update(withdrawn=True)
    double.marks.all().delete()
    for facts in (double.check_ins, double.leave, double.decisions, double.mark_changes, double.member_requests):
        facts.update(person=kept)
    if not Badge.objects.filter(person=kept).exists():
        Badge.objects.filter(person=double).update(person=kept)
    marks.judge_people(
        [each.pk for each in meetings], [kept.pk, double.pk], by, gettext_noop("Two records of one person were merged.")
    )


def _precedence(decision: Decision) -> tuple[bool, int, int]:
    has_times = decision.status in ATTENDED and bool(decision.since or decision.until)
    return has_times, -[*Status.values, ""].index(decision.status), decision.pk


def _meetings_of(person: Person) -> set[int]:
    return {meeting for rows in (person.marks, person.decisions) for (meeting,) in rows.values_list("meeting")}


def keep_registers_without(person: Person) -> None:
    """A meeting stays held, and its absences stand, though the only one who came is about to be erased."""
    Meeting.objects.filter(marks__person=person, state=Meeting.State.CLOSED, held=True).update(confirmed=True)
