from datetime import timedelta

from django.contrib import messages
from django.db.models import Count, Max, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from faceweb.accounts.access import administrator, signed_in
from faceweb.core.pages import numbers, page_of, posted, refusals_shown
from faceweb.galleries.access import gallery_for
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.schedule import closures, meetings, timetable
from faceweb.schedule.access import meeting_for
from faceweb.schedule.forms import DaysOffForm, HolidayForm, MeetingForm, SeriesForm, SlotForm
from faceweb.schedule.models import DaysOff, Holiday, Slot

RECENT_HOLIDAYS = timedelta(days=183)  # older ones are not shown in a gallery's timetable


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    form = DaysOffForm(posted(request), instance=DaysOff(gallery=gallery))
    if form.is_valid():
        cancelled = timetable.add_days_off(form.instance, signed_in(request))
        done = ngettext(
            "Days off added, and %(count)s meeting cancelled.",
            "Days off added, and %(count)s meetings cancelled.",
            cancelled,
        )
        messages.success(request, done % {"count": cancelled})
        return redirect("timetable", slug)
    imported = gallery.series.filter(meetings__off_timetable=False).annotate(
        size=Count("meetings"), first_day=Min("meetings__day"), last_day=Max("meetings__day")
    )
    context = {
        "gallery": gallery,
        "form": form,
        "slots": gallery.slots.select_related("room").prefetch_related("groups"),
        "imported": imported.order_by("first_day", "title").prefetch_related("groups"),
        "holidays": Holiday.objects.filter(last_day__gte=gallery.today() - RECENT_HOLIDAYS),
    }
    return render(request, "schedule/timetable.html", context)


def slot(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    found = get_object_or_404(gallery.slots, pk=pk) if pk else Slot(gallery=gallery, first_day=gallery.today())
    if pk and "remove" in request.POST:
        outcome = timetable.remove_slot(found, user)
        messages.success(request, _("Removed from the timetable. %(outcome)s") % {"outcome": outcome})
        return redirect("timetable", slug)
    form = SlotForm(gallery, posted(request), instance=found)
    if not form.is_valid():
        offers_held = pk and found.weekdays and found.meetings.filter(held=True, day__lt=gallery.today()).exists()
        return render(request, "schedule/slot.html", {"gallery": gallery, "form": form, "offers_held": offers_held})
    held_too = form.cleaned_data["held_too"] or not found.weekdays
    outcome = timetable.save_slot(found, form.cleaned_data["groups"], user, held_too=held_too)
    messages.success(request, _("The timetable is saved. %(outcome)s") % {"outcome": outcome})
    return redirect("timetable", slug)


def series(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    found = get_object_or_404(gallery.series, pk=pk)
    if "remove" in request.POST:
        outcome = timetable.remove_slot(found, user)
        messages.success(request, _("Removed from the timetable. %(outcome)s") % {"outcome": outcome})
        return redirect("timetable", slug)
    form = SeriesForm(gallery, posted(request), instance=found)
    if not form.is_valid():
        page = page_of(request, found.meetings.filter(off_timetable=False).select_related("room"))
        return render(request, "schedule/series.html", {"gallery": gallery, "form": form, "page": page})
    outcome = timetable.save_series(found, form.cleaned_data["groups"], user)
    messages.success(request, _("The timetable is saved. %(outcome)s") % {"outcome": outcome})
    return redirect("timetable", slug)


def holidays(request: HttpRequest) -> HttpResponse:
    user = administrator(request)
    if "remove" in request.POST:
        for holiday in Holiday.objects.filter(pk__in=numbers(request.POST.getlist("remove"))):
            restored = closures.remove_holiday(holiday, user)
            done = ngettext(
                "Holiday removed, and %(count)s meeting restored.",
                "Holiday removed, and %(count)s meetings restored.",
                restored,
            )
            messages.success(request, done % {"count": restored})
        return redirect("holidays")
    form = HolidayForm(posted(request))
    if form.is_valid():
        cancelled = closures.add_holiday(form.instance, user)
        done = ngettext(
            "Holiday added, and %(count)s meeting cancelled.",
            "Holiday added, and %(count)s meetings cancelled.",
            cancelled,
        )
        messages.success(request, done % {"count": cancelled})
        return redirect("holidays")
    working = Gallery.objects.filter(observes_holidays=False, archived=None)
    context = {"form": form, "holidays": Holiday.objects.all(), "working": working}
    return render(request, "schedule/holidays.html", context)


@require_POST
def observe_holidays(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    gallery.observes_holidays = "observe" in request.POST
    save_gallery(gallery, signed_in(request))
    if gallery.observes_holidays:
        messages.success(request, _("Meetings are now cancelled on holidays."))
    else:
        messages.success(request, _("Meetings are now held on holidays."))
    return redirect("timetable", slug)


@require_POST
def remove_days_off(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    days = get_object_or_404(gallery_for(request, slug).days_off, pk=pk)
    restored = timetable.remove_days_off(days, signed_in(request))
    done = ngettext(
        "Days off removed, and %(count)s meeting restored.",
        "Days off removed, and %(count)s meetings restored.",
        restored,
    )
    messages.success(request, done % {"count": restored})
    return redirect("timetable", slug)


def edit_meeting(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk)
    form = MeetingForm(meeting, posted(request))
    if not form.is_valid():
        return render(request, "schedule/meeting.html", {"gallery": meeting.gallery, "meeting": meeting, "form": form})
    meetings.edit(meeting, form.details(), form.cleaned_data["groups"], signed_in(request))
    messages.success(request, _("The meeting is changed."))
    return redirect(meeting)


@require_POST
def change_state(request: HttpRequest, pk: int) -> HttpResponse:
    is_for_staff = "cancel" in request.POST or "restore" in request.POST
    meeting, user = meeting_for(request, pk, or_assistants=not is_for_staff), signed_in(request)
    closed = _("The meeting is closed. Anyone who had no mark is now absent.")
    with refusals_shown(request):
        if "close" in request.POST:
            meetings.close(meeting, user)
            messages.success(request, closed)
        elif "finish" in request.POST:
            if meetings.finish(meeting, user):
                messages.success(request, closed)
            elif meeting.has_started:
                messages.info(request, _("Nobody was checked in, so nobody is marked absent."))
            else:
                messages.info(request, _("The meeting has not started, so it stays open."))
        elif "reopen" in request.POST:
            meetings.reopen(meeting, user)
            if request.POST["reopen"] == "camera":
                return redirect("camera", pk)
        elif is_for_staff:
            meetings.set_cancelled(meeting, "cancel" in request.POST, user)
    return redirect(meeting)
