"""What becomes of attendance when two people are merged, or one is erased."""

from faceweb.accounts.models import User
from faceweb.attendance import marks
from faceweb.attendance.models import Decision, Status
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting


def combine(kept: Person, double: Person, by: User) -> None:
    """Give one person all the facts of their double. Combine their memberships first.

    Where staff marked both at one meeting, the better mark stands. The other is kept, and can be restored.
    """
    meetings = Meeting.objects.filter(pk__in=_meetings_of(kept) | _meetings_of(double))
    meeting_ids = [each.pk for each in marks.lock(meetings.values_list("pk", flat=True))]
    best_first = [*Status.values, ""]
    standing = Decision.objects.filter(person__in=[kept, double], withdrawn=False)
    best = {each.meeting_id: each.pk for each in sorted(standing, key=lambda each: -best_first.index(each.status))}
    standing.exclude(pk__in=best.values()).update(withdrawn=True)
    double.marks.all().delete()
    for facts in (double.check_ins, double.leave, double.decisions, double.mark_changes):
        facts.update(person=kept)
    marks.judge_again(meeting_ids, by, "Two records of one person were merged.")


def _meetings_of(person: Person) -> set[int]:
    return {meeting for rows in (person.marks, person.decisions) for (meeting,) in rows.values_list("meeting")}


def keep_registers_without(person: Person) -> None:
    """A meeting stays held, and its absences stand, though the only one who came is about to be erased."""
    Meeting.objects.filter(marks__person=person, state=Meeting.State.CLOSED, held=True).update(confirmed=True)
