"""Figures and tables about a gallery's attendance. Cancelled meetings count nowhere."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Max, Min, Q, QuerySet

from faceweb.attendance.models import Mark, Meeting, Status
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person

NOT_MARKED = "not marked"


@dataclass(frozen=True)
class Tally:
    present: int = 0
    late: int = 0
    excused: int = 0
    absent: int = 0

    @property
    def rate(self) -> float | None:
        """Per cent attended. Late counts as attended, and an excused meeting does not count."""
        expected = self.present + self.late + self.absent
        return 100 * (self.present + self.late) / expected if expected else None


def marks_at(meetings: QuerySet[Meeting]) -> QuerySet[Mark]:
    return Mark.objects.filter(meeting__in=meetings.order_by().values("pk"))


def tallies(marks: QuerySet[Mark], per: str) -> defaultdict[int, Tally]:
    """A tally for each "person" or each "meeting"."""
    counts: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for key, status, count in marks.values_list(per, "status").annotate(count=Count("*")):
        counts[key][status] = count
    return defaultdict(Tally, {key: Tally(**each) for key, each in counts.items()})


def tally_of(marks: list[Mark]) -> Tally:
    return Tally(**Counter(mark.status for mark in marks))


def days(meetings: QuerySet[Meeting]) -> QuerySet[Any]:
    """Each person's arrival and last sighting on each day."""
    seen = marks_at(meetings).filter(first_seen__isnull=False).exclude(status=Status.ABSENT)
    per_day = seen.values("meeting__day", "person", "person__code", "person__name")
    return per_day.annotate(arrived=Min("first_seen"), left=Max("last_seen")).order_by("-meeting__day", "person__name")


def hours(day: dict[str, Any]) -> float:
    return float(round((day["left"] - day["arrived"]).total_seconds() / 3600, 2))


def _clock(gallery: Gallery) -> Callable[[datetime | None], str]:
    zone = gallery.zone
    return lambda moment: moment.astimezone(zone).isoformat(" ", "minutes")[:16] if moment else ""


def mark_rows(gallery: Gallery, meetings: QuerySet[Meeting]) -> Iterator[list[Any]]:
    """One row for each member at each meeting, with times in the gallery's zone."""
    yield ["date", "meeting", "starts", "id", "name", "status", "source", "first seen", "last seen", "reason"]
    clock = _clock(gallery)
    memberships = {membership.person_id: membership for membership in gallery.memberships.all()}
    people = Person.objects.filter(Q(pk__in=memberships) | Q(pk__in=marks_at(meetings).values("person")))
    names = list(people.values_list("pk", "code", "name"))
    for meeting in meetings:
        fields = ("person", "status", "source", "first_seen", "last_seen", "reason")
        marks = {row[0]: row[1:] for row in meeting.marks.values_list(*fields)}
        heading = [meeting.day.isoformat(), meeting.title, clock(meeting.starts)]
        for pk, code, name in names:
            if pk in marks:
                status, source, first, last, reason = marks[pk]
                yield [*heading, code, name, status, source, clock(first), clock(last), reason]
            elif meeting.taken and pk in memberships and memberships[pk].covers(meeting.day):
                yield [*heading, code, name, NOT_MARKED, "", "", "", ""]


def hour_rows(gallery: Gallery, meetings: QuerySet[Meeting]) -> Iterator[list[Any]]:
    yield ["date", "id", "name", "arrived", "last seen", "hours"]
    clock = _clock(gallery)
    for day in days(meetings):
        who = [day["meeting__day"].isoformat(), day["person__code"], day["person__name"]]
        yield [*who, clock(day["arrived"]), clock(day["left"]), hours(day)]
