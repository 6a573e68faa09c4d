"""Whenever a timetable or a membership changes, the meetings that it touches are judged again."""

from collections.abc import Collection
from datetime import date
from typing import Any

from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.attendance import evidence, marks
from faceweb.attendance.models import Decision, Source
from faceweb.galleries.models import Gallery
from faceweb.galleries.signals import groups_changed, members_changed
from faceweb.schedule.models import Meeting
from faceweb.schedule.signals import meetings_changed

JOINED_LATER = gettext_noop("They joined after the meeting.")


@receiver(meetings_changed)
def on_meetings_changed(meetings: Collection[Meeting], by: User | None, cause: str, **_: Any) -> None:
    _judge_with_neighbours(meetings, by, cause)


@receiver([members_changed, groups_changed])
def on_members_changed(
    gallery: Gallery,
    since: date,
    by: User | None,
    newcomers: Collection[int] = (),
    people: Collection[int] = (),
    **_: Any,
) -> None:
    if newcomers and since == gallery.today():
        _spare_newcomers(gallery, newcomers, by)
    affected = marks.worth_judging(gallery.meetings.filter(day__gte=since))
    _judge_with_neighbours(list(affected), by, gettext_noop("The members changed."), people)


def _spare_newcomers(gallery: Gallery, people: Collection[int], by: User | None) -> None:
    """Memberships go by the day, but nobody is absent from a meeting that was over before they joined."""
    over = gallery.meetings.held().over(timezone.now()).filter(day=gallery.today())
    for meeting in marks.lock(over.values_list("pk", flat=True)):
        spared = meeting.expected().filter(pk__in=people)
        for known in (meeting.marks, meeting.changes, meeting.decisions):  # such as someone removed by mistake
            spared = spared.exclude(pk__in=known.values("person"))
        Decision.objects.bulk_create(
            Decision(meeting=meeting, person_id=person, source=Source.HAND, reason=JOINED_LATER, by=by)
            for person in spared.values_list("pk", flat=True)
        )


def _judge_with_neighbours(
    changed: Collection[Meeting], by: User | None, cause: str, people: Collection[int] = ()
) -> None:
    """A check-in at a door can pass from a meeting to the one before or after it, which may be another gallery's."""
    if not changed:
        return
    candidates = marks.worth_judging(evidence.around_any_of(changed))
    own = {each.pk for each in changed}
    touched = [
        candidate.pk
        for candidate in candidates
        if candidate.pk in own
        or any(candidate.opens < each.closing_time and each.opens < candidate.closing_time for each in changed)
    ]
    if people:
        marks.judge_people(touched, people, by, cause)
    else:
        marks.judge_again(touched, by, cause)
