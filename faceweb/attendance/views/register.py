"""One meeting's register, which follows the cameras while it is open."""

from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import Max, Q
from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in
from faceweb.attendance import decisions, evidence
from faceweb.attendance.forms import MarksForm, OneMarkForm
from faceweb.attendance.models import ATTENDED, Mark, Status
from faceweb.attendance.portraits import initials, portraits
from faceweb.attendance.shared_devices import sharing_a_device
from faceweb.attendance.statuses import status_choices
from faceweb.attendance.tallies import headcount, missing_from, unmarked_at
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers, page_of, refusals_shown
from faceweb.galleries.access import is_assisting
from faceweb.galleries.namesakes import distinct_name, namesakes
from faceweb.people.models import Person, PersonQuerySet
from faceweb.schedule.access import meeting_for
from faceweb.schedule.models import Meeting

PAGE_SIZE = 200
MAX_ARRIVALS = 100
MAX_MISSING = 200


@dataclass(frozen=True)
class Line:
    person: Person
    mark: Mark | None
    photo: int | None

    @property
    def initials(self) -> str:
        return initials(self.person.name)


def _summary(request: HttpRequest, meeting: Meeting) -> dict[str, Any]:
    details = namesakes(meeting.gallery.past_and_present(), signed_in(request))
    return {
        "assisting": is_assisting(request, meeting.gallery),
        "meeting": meeting,
        "namesakes": details,
        "shared_devices": [[distinct_name(each, details) for each in people] for people in sharing_a_device(meeting)],
        "can_mark": not meeting.cancelled and not meeting.gallery.archived,
        "count": headcount(meeting),
        "statuses": status_choices(),
    }


def _latest_change(meeting: Meeting) -> int:
    return meeting.changes.aggregate(latest=Max("pk"))["latest"] or 0


def _lines(meeting: Meeting, people: list[Person], photos: dict[int, int]) -> list[Line]:
    marks = {mark.person_id: mark for mark in meeting.marks.filter(person__in=people)}
    return [Line(person, marks.get(person.pk), photos.get(person.pk)) for person in people]


def _people_shown(meeting: Meeting, status: str) -> PersonQuerySet:
    expected, marked = meeting.expected().values("pk"), meeting.marks.values("person")
    if status == "others":
        return meeting.gallery.members_on(meeting.day).exclude(pk__in=expected)
    if status == "none":
        return unmarked_at(meeting)
    if status in Status.values:
        return Person.objects.filter(pk__in=marked.filter(status=status))
    return Person.objects.filter(Q(pk__in=expected) | Q(pk__in=marked))


def register(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk, or_assistants=True)
    if request.method == "POST":
        set_marks(request, meeting)
        return redirect(request.get_full_path())
    latest = _latest_change(meeting)  # Read first, so that the page's polling misses no change.
    people = _people_shown(meeting, request.GET.get("status", ""))
    page = page_of(request, people.matching(request.GET.get("q", "")), PAGE_SIZE)
    photos = portraits([person.pk for person in page], signed_in(request))
    context = {
        "gallery": meeting.gallery,
        "groups": list(meeting.groups.all()),
        "doubt": meeting.phase == "to confirm" and evidence.doubt_about(meeting),
        "page": page,
        "lines": _lines(meeting, list(page), photos),
        "latest": latest,
    }
    return render(request, "attendance/register.html", context | _summary(request, meeting))


def set_marks(request: HttpRequest, meeting: Meeting) -> None:
    """Carry out the buttons of attendance/mark_controls.html."""
    form, people, user = MarksForm(request.POST), numbers(request.POST.getlist("person")), signed_in(request)
    with refusals_shown(request):
        if not form.is_valid() or "status" not in request.POST:
            raise RefusedError(_("Choose a status, and keep the reason under 200 characters."))
        if not people:
            raise RefusedError(_("Nobody was ticked, so nobody was marked."))
        status, reason = form.cleaned_data["status"], form.cleaned_data["reason"]
        if status:
            changed = decisions.decide(meeting, people, status, user, reason)
        else:
            changed = decisions.clear(meeting, people, user, reason)
        if changed:
            text = ngettext("%(count)d mark changed.", "%(count)d marks changed.", changed)
            messages.success(request, text % {"count": changed})
        else:
            messages.info(request, _("No mark changed."))


@require_POST
def mark_one(request: HttpRequest, pk: int) -> HttpResponse:
    """A tap on one of a row's buttons. A tap on the mark that they have changes nothing, so its reason stays."""
    meeting, form = meeting_for(request, pk, or_assistants=True), OneMarkForm(request.POST)
    if not form.is_valid():
        return HttpResponseBadRequest()
    person, status = form.cleaned_data["person"], form.cleaned_data["status"]
    context: dict[str, Any] = {}
    try:
        if not meeting.marks.filter(person=person, status=status).exists():
            decisions.decide(meeting, [person], status, signed_in(request))
        context["lines"] = _lines(meeting, list(Person.objects.filter(pk=person)), {})
    except RefusedError as refusal:
        context["refusal"] = str(refusal)
    return render(request, "attendance/one_mark.html", context | _summary(request, meeting))


def changes(request: HttpRequest, pk: int) -> HttpResponse:
    """What has changed since the page was drawn, as cells that take the place of the old ones."""
    meeting = meeting_for(request, pk, or_assistants=True)
    since, listed = (max(numbers(request.GET.getlist(name)), default=0) for name in ("since", "listed"))
    latest = _latest_change(meeting)
    people = Person.objects.filter(pk__in=meeting.changes.filter(pk__gt=since).values("person"))
    context = {"lines": _lines(meeting, list(people), {}), "latest": latest, "listed": listed}
    return render(request, "attendance/register_changes.html", context | _summary(request, meeting))


def arrivals(request: HttpRequest, pk: int) -> HttpResponse:
    """Who is here and who is missing, beside the camera's picture. The one button overrides staff's earlier mark."""
    meeting, refusal = meeting_for(request, pk, or_assistants=True), ""
    if people := numbers(request.POST.getlist("present")):
        try:
            decisions.decide(meeting, people, Status.PRESENT, signed_in(request))
        except RefusedError as error:
            refusal = str(error)
    here = meeting.marks.filter(Q(status__in=ATTENDED) | Q(first_seen__isnull=False)).select_related("person")
    latest_first = sorted(here, key=lambda mark: (mark.is_overruled, mark.first_seen or meeting.opens), reverse=True)
    missing = list(missing_from(meeting)[:MAX_MISSING])
    context = {"marks": latest_first[:MAX_ARRIVALS], "missing": _lines(meeting, missing, {}), "refusal": refusal}
    return render(request, "attendance/arrivals.html", context | _summary(request, meeting))
