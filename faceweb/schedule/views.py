from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in
from faceweb.core.pages import counted, posted, refusals_shown
from faceweb.galleries.access import gallery_for
from faceweb.schedule import meetings, timetable
from faceweb.schedule.access import meeting_for
from faceweb.schedule.forms import DaysOffForm, MeetingForm, SlotForm
from faceweb.schedule.models import DaysOff, Slot


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    form = DaysOffForm(posted(request), instance=DaysOff(gallery=gallery))
    if form.is_valid():
        cancelled = timetable.add_days_off(form.instance, signed_in(request))
        messages.success(request, f"Days off added, and {counted(cancelled, 'meeting')} cancelled.")
        return redirect("timetable", slug)
    slots = gallery.slots.select_related("room").prefetch_related("groups")
    return render(request, "schedule/timetable.html", {"gallery": gallery, "slots": slots, "form": form})


def slot(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    found = get_object_or_404(gallery.slots, pk=pk) if pk else Slot(gallery=gallery, first_day=gallery.today())
    if pk and "remove" in request.POST:
        messages.success(request, f"The line is removed. {_in_words(timetable.remove_slot(found, user))}")
        return redirect("timetable", slug)
    form = SlotForm(gallery, posted(request), instance=found)
    if not form.is_valid():
        offers_held = pk and found.weekdays and found.meetings.filter(held=True, day__lt=gallery.today()).exists()
        return render(request, "schedule/slot.html", {"gallery": gallery, "form": form, "offers_held": offers_held})
    held_too = form.cleaned_data["held_too"] or not found.weekdays
    outcome = timetable.save_slot(found, form.cleaned_data["groups"], user, held_too=held_too)
    messages.success(request, f"The timetable is saved. {_in_words(outcome)}")
    return redirect("timetable", slug)


def _in_words(outcome: timetable.Outcome) -> str:
    counts = {"added": outcome.added, "changed": outcome.changed, "removed": outcome.removed}
    done = ", ".join(f"{counted(count, 'meeting')} {verb}" for verb, count in counts.items() if count)
    kept = f" Left as they were, being held already or changed on their own: {outcome.kept}." if outcome.kept else ""
    return f"{done or 'No meeting changed'}.{kept}"


@require_POST
def remove_days_off(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    days = get_object_or_404(gallery_for(request, slug).days_off, pk=pk)
    restored = timetable.remove_days_off(days, signed_in(request))
    messages.success(request, f"Days off removed, and {counted(restored, 'meeting')} restored.")
    return redirect("timetable", slug)


def edit_meeting(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk)
    form = MeetingForm(meeting, posted(request))
    if not form.is_valid():
        return render(request, "schedule/meeting.html", {"gallery": meeting.gallery, "meeting": meeting, "form": form})
    meetings.edit(meeting, form.details(), form.cleaned_data["groups"], signed_in(request))
    messages.success(request, "The meeting is changed.")
    return redirect(meeting)


@require_POST
def change_state(request: HttpRequest, pk: int) -> HttpResponse:
    is_for_staff = "cancel" in request.POST or "restore" in request.POST
    meeting, user = meeting_for(request, pk, or_assistants=not is_for_staff), signed_in(request)
    closed = "The meeting is closed, and the rest are marked absent."
    with refusals_shown(request):
        if "close" in request.POST:
            meetings.close(meeting, user)
            messages.success(request, closed)
        elif "finish" in request.POST:
            if meetings.finish(meeting, user):
                messages.success(request, closed)
            elif meeting.has_started:
                messages.info(request, "Nobody was checked in, so nobody is marked absent.")
            else:
                messages.info(request, "The meeting has not started, so it stays open.")
        elif "reopen" in request.POST:
            meetings.reopen(meeting, user)
            if request.POST["reopen"] == "camera":
                return redirect("camera", pk)
        elif is_for_staff:
            meetings.set_cancelled(meeting, "cancel" in request.POST, user)
    return redirect(meeting)
