from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from faceweb.attendance import reports, timetable
from faceweb.attendance.forms import DaysOffForm, SlotForm
from faceweb.attendance.models import DaysOff, Mark, Meeting, Slot
from faceweb.core.pages import page_of, posted
from faceweb.galleries.access import gallery_for


def _with_tallies(meetings: list[Meeting]) -> list[tuple[Meeting, reports.Tally]]:
    tallies = reports.tallies(Mark.objects.filter(meeting__in=meetings), "meeting")
    return [(meeting, tallies[meeting.pk]) for meeting in meetings]


def meetings(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, upcoming = gallery_for(request, slug), "upcoming" in request.GET
    begun = Q(opens__lte=timezone.now())
    page = page_of(
        request, gallery.meetings.exclude(begun) if upcoming else gallery.meetings.filter(begun).reverse(), 30
    )
    context = {"gallery": gallery, "page": page, "upcoming": upcoming, "meetings": _with_tallies(list(page))}
    return render(request, "attendance/meetings.html", context)


def at_hand(request: HttpRequest, slug: str) -> HttpResponse:
    """For the gallery's overview: what waits for confirmation, the latest meetings and the next."""
    gallery, now = gallery_for(request, slug), timezone.now()
    shown = {
        *gallery.meetings.filter(state=Meeting.State.TO_CONFIRM, cancelled=False)[:10],
        *gallery.meetings.filter(opens__lte=now).reverse()[:3],
        *gallery.meetings.filter(opens__gt=now)[:2],
    }
    rows = _with_tallies(sorted(shown, key=lambda meeting: meeting.starts))
    return render(request, "attendance/meeting_table.html", {"gallery": gallery, "meetings": rows})


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    form = DaysOffForm(posted(request), instance=DaysOff(gallery=gallery))
    if form.is_valid():
        messages.success(request, f"Days off added. Meetings cancelled: {timetable.add_days_off(form.instance)}.")
        return redirect("timetable", slug)
    return render(request, "attendance/timetable.html", {"gallery": gallery, "form": form})


@transaction.atomic
def slot(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    gallery = gallery_for(request, slug)
    found = get_object_or_404(gallery.slots, pk=pk) if pk else Slot(gallery=gallery, first_day=gallery.today())
    if pk and "remove" in request.POST:
        timetable.remove(found)
        messages.success(request, "Removed. The meetings that were held are kept.")
        return redirect("timetable", slug)
    form = SlotForm(posted(request), instance=found)
    if not form.is_valid():
        return render(request, "attendance/slot.html", {"gallery": gallery, "form": form})
    timetable.schedule(form.save())
    messages.success(request, "The timetable is saved.")
    return redirect("timetable", slug)


@require_POST
def remove_days_off(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    timetable.remove_days_off(get_object_or_404(gallery_for(request, slug).days_off, pk=pk))
    return redirect("timetable", slug)
