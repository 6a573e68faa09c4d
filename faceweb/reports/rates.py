"""One person's attendance across galleries."""

from django.db.models import Q, QuerySet

from faceweb.attendance.tallies import Tally, tallies, total
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting


def across(person: Person, galleries: QuerySet[Gallery]) -> tuple[list[tuple[Gallery, Tally]], Tally]:
    """Their tally in each of these galleries where they were a member or have marks, and in all of those together."""
    was_member, has_marks = person.memberships.values("gallery"), person.marks.values("meeting__gallery")
    theirs = galleries.filter(Q(pk__in=was_member) | Q(pk__in=has_marks))
    held = Meeting.objects.held().filter(gallery__in=theirs)
    counts = tallies(person.marks.filter(meeting__in=held), "meeting__gallery")
    return [(gallery, counts[gallery.pk]) for gallery in theirs], total(counts.values())
