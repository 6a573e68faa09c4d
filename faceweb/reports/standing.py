"""How a member stands in each of their galleries, for their own page."""

from dataclasses import dataclass

from django.utils import timezone

from faceweb.attendance.tallies import Tally
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.reports import hours
from faceweb.schedule.models import Meeting


@dataclass(frozen=True)
class Standing:
    gallery: Gallery
    tally: Tally
    hours: float
    next_meeting: Meeting | None

    @property
    def is_below(self) -> bool:
        return self.tally.is_below(self.gallery.threshold)


def standing(person: Person, gallery: Gallery, tally: Tally) -> Standing:
    meetings = Meeting.objects.filter(gallery=gallery)
    days = hours.days(person.marks.filter(meeting__in=meetings.held()))
    coming = meetings.not_cancelled().filter(starts__gt=timezone.now()).select_related("room").order_by("starts")
    return Standing(gallery, tally, hours.total(days), coming.expecting(person.pk).first())
