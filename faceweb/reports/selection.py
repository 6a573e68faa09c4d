"""What a report covers. A page and its exports are made from the same selection, so they always agree."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet

from faceweb.attendance.models import Mark
from faceweb.attendance.tallies import Tally, tallies
from faceweb.galleries.models import Gallery, Group
from faceweb.people.models import Person
from faceweb.schedule.models import MeetingQuerySet


@dataclass(frozen=True)
class Selection:
    gallery: Gallery
    since: date = date.min
    until: date = date.max
    group: Group | None = None
    below: int | None = None
    current: bool = False  # leave out those who have left

    @property
    def meetings(self) -> MeetingQuerySet:
        """Cancelled meetings, and those that were never held, count nowhere."""
        return self.gallery.meetings.held().filter(day__range=(self.since, self.until))

    @property
    def marks(self) -> QuerySet[Mark]:
        marks = Mark.objects.filter(meeting__in=self.meetings.order_by().values("pk"))
        return marks.filter(person__in=self._members_of(self.group)) if self.group else marks

    @cached_property
    def tallies(self) -> defaultdict[int, Tally]:
        return tallies(self.marks, "person")

    @cached_property
    def people(self) -> list[Person]:
        """Those who were members during the period, or have a mark in it."""
        listed = Q(pk__in=self._members_of(self.group or self.gallery)) | Q(pk__in=list(self.tallies))
        everyone = self.gallery.roster() if self.current else Person.objects.all()
        people = everyone.filter(listed).only("uuid", "code", "name", "email", "last_language", "user")
        return [person for person in people if not self.below or self.tallies[person.pk].is_below(self.below)]

    def _members_of(self, whole: Gallery | Group) -> QuerySet[Any]:
        return whole.memberships.not_ended(self.since).filter(since__lte=self.until).values("person")
