"""One person's attendance across galleries."""

from django.db.models import QuerySet

from faceweb.attendance.tallies import Tally, tallies, total
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting


def across(person: Person, galleries: QuerySet[Gallery]) -> tuple[list[tuple[Gallery, Tally]], Tally]:
    """Their tally in each of these galleries that they have belonged to, and in all of those together."""
    theirs = galleries.filter(pk__in=person.memberships.values("gallery"))
    held = Meeting.objects.held().filter(gallery__in=theirs)
    counts = tallies(person.marks.filter(meeting__in=held), "meeting__gallery")
    return [(gallery, counts[gallery.pk]) for gallery in theirs], total(counts.values())
