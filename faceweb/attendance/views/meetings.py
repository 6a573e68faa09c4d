"""Lists of a gallery's meetings."""

from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from faceweb.attendance.models import Mark
from faceweb.attendance.tallies import Tally, tallies
from faceweb.core.pages import page_of
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.schedule.models import Meeting, MeetingQuerySet

PAGE_SIZE = 30
MAX_TO_CONFIRM, MAX_LATEST, MAX_NEXT = 10, 3, 2  # on the gallery's overview


def _listed(gallery: Gallery) -> MeetingQuerySet:
    """A camera that was opened by mistake, or a meeting that left the timetable unmarked, leaves nothing to show."""
    is_stray = Q(off_timetable=True) | (Q(late_after=None) & ~Q(state=Meeting.State.OPEN) & Q(held=False))
    has_marks = Exists(Mark.objects.filter(meeting=OuterRef("pk")))
    return gallery.meetings.filter(~is_stray | has_marks).select_related("room").prefetch_related("groups")


def _with_tallies(meetings: Iterable[Meeting]) -> list[tuple[Meeting, Tally]]:
    counts = tallies(Mark.objects.filter(meeting__in=list(meetings)), "meeting")
    return [(meeting, counts[meeting.pk]) for meeting in meetings]


def meetings(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, upcoming = gallery_for(request, slug), "upcoming" in request.GET
    listed, begun = _listed(gallery), Q(opens__lte=timezone.now())
    page = page_of(request, listed.exclude(begun) if upcoming else listed.filter(begun).reverse(), PAGE_SIZE)
    context = {"gallery": gallery, "page": page, "upcoming": upcoming, "meetings": _with_tallies(list(page))}
    return render(request, "attendance/meetings.html", context)


def at_hand(request: HttpRequest, slug: str) -> HttpResponse:
    """For the gallery's overview: what waits for confirmation, the latest meetings and the next."""
    gallery, now = gallery_for(request, slug), timezone.now()
    listed = _listed(gallery)
    shown = {
        *listed.not_cancelled().filter(state=Meeting.State.TO_CONFIRM)[:MAX_TO_CONFIRM],
        *listed.filter(opens__lte=now).reverse()[:MAX_LATEST],
        *listed.filter(opens__gt=now)[:MAX_NEXT],
    }
    rows = _with_tallies(sorted(shown, key=lambda meeting: meeting.starts))
    return render(request, "attendance/meeting_table.html", {"gallery": gallery, "meetings": rows})
