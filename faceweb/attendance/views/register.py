from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in
from faceweb.attendance import corrections, marking, meetings, reports
from faceweb.attendance.access import meeting_for
from faceweb.attendance.forms import CorrectionForm, MarksForm
from faceweb.attendance.models import Mark, Meeting, Status
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers, page_of, posted, searched
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting, Snapshot
from faceweb.people.models import ConsentState, Person

PAGE = 200


@dataclass(frozen=True)
class Line:
    person: Person
    mark: Mark | None


def _summary(meeting: Meeting) -> dict[str, Any]:
    return {
        "meeting": meeting,
        "tally": reports.tallies(meeting.marks.all(), "meeting")[meeting.pk],
        "unmarked": meeting.expected().exclude(marks__meeting=meeting).count(),
    }


def _latest_change(meeting: Meeting) -> int:
    return meeting.changes.aggregate(latest=Max("pk"))["latest"] or 0


def _lines(meeting: Meeting, people: list[Person]) -> list[Line]:
    marks = {mark.person_id: mark for mark in meeting.marks.filter(person__in=people)}
    return [Line(person, marks.get(person.pk)) for person in people]


def register(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk)
    if request.method == "POST":
        _mark(request, meeting)
        return redirect(request.get_full_path())
    latest, marked = _latest_change(meeting), meeting.marks.values("person")
    people = searched(request, Person.objects.filter(Q(pk__in=meeting.expected().values("pk")) | Q(pk__in=marked)))
    if (status := request.GET.get("status")) in Status.values:
        people = people.filter(pk__in=marked.filter(status=status))
    elif status == "none":
        people = people.exclude(pk__in=marked)
    page = page_of(request, people, PAGE)
    context = {"gallery": meeting.gallery, "page": page, "lines": _lines(meeting, list(page)), "latest": latest}
    return render(request, "attendance/register.html", context | _summary(meeting) | {"statuses": Status.choices})


def _mark(request: HttpRequest, meeting: Meeting) -> None:
    form, people = MarksForm(request.POST), numbers(request.POST.getlist("person"))
    try:
        if not form.is_valid() or "status" not in request.POST:
            raise RefusedError("Choose a status, and keep the reason under 200 characters.")
        if not people:
            raise RefusedError("Tick the people whom you want to mark.")
        changed = marking.set_marks(meeting, people, by=signed_in(request), **form.cleaned_data)
        messages.success(request, f"{changed} mark{pluralize(changed)} changed.")
    except RefusedError as refusal:
        messages.error(request, str(refusal))


def changes(request: HttpRequest, pk: int) -> HttpResponse:
    """What has changed since the page was drawn, as cells that take the place of the old ones."""
    meeting, since = meeting_for(request, pk), max(numbers(request.GET.getlist("since")), default=0)
    latest = _latest_change(meeting)
    people = Person.objects.filter(pk__in=meeting.changes.filter(pk__gt=since).values("person"))
    context = {"lines": _lines(meeting, list(people)), "latest": latest}
    return render(request, "attendance/register_changes.html", context | _summary(meeting))


def arrivals(request: HttpRequest, pk: int) -> HttpResponse:
    """The list beside the camera's picture."""
    meeting = meeting_for(request, pk)
    here = meeting.marks.filter(status__in=[Status.PRESENT, Status.LATE]).select_related("person").order_by("-pk")
    return render(request, "attendance/arrivals.html", {"marks": here[:100]} | _summary(meeting))


def mark(request: HttpRequest, pk: int, person: int) -> HttpResponse:
    meeting = meeting_for(request, pk)
    mark = meeting.marks.filter(person=person).select_related("person", "sighting__camera").first()
    found = mark.person if mark else get_object_or_404(meeting.expected(), pk=person)
    context = {
        "gallery": meeting.gallery,
        "meeting": meeting,
        "person": found,
        "mark": mark,
        "has_snapshot": mark and Snapshot.objects.filter(pk=mark.sighting_id or 0).exists(),
        "changes": meeting.changes.filter(person=person).select_related("by"),
        "statuses": Status.choices,
    }
    return render(request, "attendance/mark.html", context)


@require_POST
def change_state(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk)
    if "close" not in request.POST:
        Meeting.objects.filter(pk=pk).update(cancelled="cancel" in request.POST)
    elif meeting.cancelled or timezone.now() < meeting.starts:
        messages.error(request, "The meeting is cancelled or has not started, so nobody can be absent from it.")
    else:
        meetings.close(pk, signed_in(request))
        messages.success(request, "The meeting is closed, and the rest are marked absent.")
    return redirect(meeting)


def correct(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    sighting = get_object_or_404(Sighting.objects.filter(gallery__in=Gallery.objects.run_by(user)), pk=pk)
    gallery, snapshot = sighting.gallery, Snapshot.objects.filter(pk=pk).first()
    timezone.activate(gallery.zone)
    members = gallery.members_on(timezone.localdate(sighting.at)).filter(consent=ConsentState.GIVEN)
    form = CorrectionForm(posted(request), members.exclude(pk=sighting.person_id or 0))
    if form.is_valid():
        try:
            corrections.correct(sighting, by=user, **form.cleaned_data)
            messages.success(request, "The sighting and its mark are corrected.")
            return redirect(reverse("history", query={"gallery": gallery.slug}))
        except RefusedError as refusal:
            form.add_error("person", str(refusal))
    context = {"gallery": gallery, "sighting": sighting, "snapshot": snapshot, "form": form}
    return render(request, "attendance/correct.html", context)
