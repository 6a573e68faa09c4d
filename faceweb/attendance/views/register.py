"""One meeting's register, which follows the cameras while it is open."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in
from faceweb.attendance import decisions, evidence
from faceweb.attendance.forms import MarksForm
from faceweb.attendance.models import ATTENDED, Mark, Status
from faceweb.attendance.shared_devices import sharing_a_device
from faceweb.attendance.tallies import tallies
from faceweb.core.errors import RefusedError
from faceweb.core.pages import counted, numbers, page_of, refusals_shown
from faceweb.galleries.access import is_assisting
from faceweb.people.models import Person
from faceweb.schedule.access import meeting_for
from faceweb.schedule.models import Meeting

PAGE = 200
MAX_ARRIVALS = 100


@dataclass(frozen=True)
class Line:
    person: Person
    mark: Mark | None


def _summary(request: HttpRequest, meeting: Meeting) -> dict[str, Any]:
    return {
        "assisting": is_assisting(request, meeting.gallery),
        "meeting": meeting,
        "shared_devices": sharing_a_device(meeting),
        "tally": tallies(meeting.marks.all(), "meeting")[meeting.pk],
        "unmarked": meeting.expected().exclude(pk__in=meeting.marks.values("person")).count(),
    }


def _latest_change(meeting: Meeting) -> int:
    return meeting.changes.aggregate(latest=Max("pk"))["latest"] or 0


def _lines(meeting: Meeting, people: list[Person]) -> list[Line]:
    marks = {mark.person_id: mark for mark in meeting.marks.filter(person__in=people)}
    return [Line(person, marks.get(person.pk)) for person in people]


def register(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk, or_assistants=True)
    if request.method == "POST":
        set_marks(request, meeting)
        return redirect(request.get_full_path())
    latest, marked, status = _latest_change(meeting), meeting.marks.values("person"), request.GET.get("status")
    if status == "others":
        people = meeting.gallery.members_on(meeting.day).exclude(pk__in=meeting.expected().values("pk"))
    else:
        people = Person.objects.filter(Q(pk__in=meeting.expected().values("pk")) | Q(pk__in=marked))
    if status in Status.values:
        people = people.filter(pk__in=marked.filter(status=status))
    elif status == "none":
        people = people.exclude(pk__in=marked)
    page = page_of(request, people.matching(request.GET.get("q", "")), PAGE)
    context = {
        "gallery": meeting.gallery,
        "groups": list(meeting.groups.all()),
        "doubt": meeting.phase == "to confirm" and evidence.doubt_about(meeting),
        "page": page,
        "lines": _lines(meeting, list(page)),
        "latest": latest,
        "statuses": Status.choices,
    }
    return render(request, "attendance/register.html", context | _summary(request, meeting))


def set_marks(request: HttpRequest, meeting: Meeting) -> None:
    """Carry out the buttons of attendance/mark_controls.html."""
    form, people, user = MarksForm(request.POST), numbers(request.POST.getlist("person")), signed_in(request)
    with refusals_shown(request):
        if not form.is_valid() or "status" not in request.POST:
            raise RefusedError("Choose a status, and keep the reason under 200 characters.")
        if not people:
            raise RefusedError("Tick the people whom you want to mark.")
        status, reason = form.cleaned_data["status"], form.cleaned_data["reason"]
        if status:
            changed = decisions.decide(meeting, people, status, user, reason)
        else:
            changed = decisions.clear(meeting, people, user, reason)
        messages.success(request, f"{counted(changed, 'mark')} changed.")


def changes(request: HttpRequest, pk: int) -> HttpResponse:
    """What has changed since the page was drawn, as cells that take the place of the old ones."""
    meeting, since = meeting_for(request, pk, or_assistants=True), max(numbers(request.GET.getlist("since")), default=0)
    latest = _latest_change(meeting)
    people = Person.objects.filter(pk__in=meeting.changes.filter(pk__gt=since).values("person"))
    context = {"lines": _lines(meeting, list(people)), "latest": latest}
    return render(request, "attendance/register_changes.html", context | _summary(request, meeting))


def arrivals(request: HttpRequest, pk: int) -> HttpResponse:
    """The list beside the camera's picture. Its one button marks present someone whom staff had excused."""
    meeting, refusal = meeting_for(request, pk, or_assistants=True), ""
    if people := numbers(request.POST.getlist("present")):
        try:
            decisions.decide(meeting, people, Status.PRESENT, signed_in(request))
        except RefusedError as error:
            refusal = str(error)
    here = meeting.marks.filter(Q(status__in=ATTENDED) | Q(first_seen__isnull=False)).select_related("person")
    latest_first = sorted(here, key=lambda mark: (mark.is_overruled, mark.first_seen or meeting.opens), reverse=True)
    context = {"marks": latest_first[:MAX_ARRIVALS], "refusal": refusal}
    return render(request, "attendance/arrivals.html", context | _summary(request, meeting))
