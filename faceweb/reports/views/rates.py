"""Who attended, for a gallery and for one person."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from faceweb.accounts.access import signed_in
from faceweb.attendance import leave
from faceweb.attendance.forms import LeaveForm
from faceweb.attendance.models import Leave, Mark
from faceweb.attendance.tallies import Tally, tallies
from faceweb.core.pages import counted, numbers, page_of, posted
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for
from faceweb.people.models import Person
from faceweb.reports import rates
from faceweb.reports.forms import SelectionForm
from faceweb.reports.selection import Selection
from faceweb.schedule.models import Meeting

PEOPLE_PER_PAGE, MEETINGS_PER_PAGE = 50, 20
CHART_WIDTH, CHART_HEIGHT = 1000, 150


def grid(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    form = SelectionForm(gallery, request.GET)
    selection = form.selection()
    by_meeting = tallies(selection.marks, "meeting")
    meetings = [each for each in selection.meetings if not selection.group or each.pk in by_meeting]
    people = selection.people
    page = page_of(request, people, max(len(people), 1) if "everyone" in request.GET else PEOPLE_PER_PAGE)
    columns = page_of(request, meetings[::-1], MEETINGS_PER_PAGE, "columns")
    shown: list[Meeting] = list(columns)[::-1]
    cells = Mark.objects.filter(meeting__in=shown, person__in=list(page)).values_list("person", "meeting", "status")
    statuses = {(person, meeting): status for person, meeting, status in cells}
    context = {
        "gallery": gallery,
        "form": form,
        "page": page,
        "columns": columns,
        "meetings": shown,
        "rows": [
            _row(selection, person, [statuses.get((person.pk, each.pk), "") for each in shown]) for person in page
        ],
        "below_threshold": sum(selection.tallies[person.pk].is_below(gallery.threshold) for person in people),
        "trend": _trend([(each, by_meeting[each.pk]) for each in meetings if each.state == Meeting.State.CLOSED]),
    }
    return render(request, "reports/grid.html", context)


def _row(selection: Selection, person: Person, statuses: list[str]) -> tuple[Person, Tally, bool, list[str]]:
    tally = selection.tallies[person.pk]
    return person, tally, tally.is_below(selection.gallery.threshold), statuses


def _trend(closed: list[tuple[Meeting, Tally]]) -> list[tuple[Meeting, int, int, int]]:
    """Each meeting with its rate, and its place in the chart."""
    rated = [(meeting, tally.percent) for meeting, tally in closed if tally.percent is not None]
    step = CHART_WIDTH / max(len(rated) - 1, 1)
    return [
        (meeting, percent, round(index * step), round(CHART_HEIGHT * (1 - percent / 100)))
        for index, (meeting, percent) in enumerate(rated)
    ]


def person(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    marks = Mark.objects.filter(person=pk, meeting__in=gallery.meetings.not_cancelled())
    found = get_object_or_404(Person.objects.all() if marks.exists() else gallery.past_and_present(), pk=pk)
    theirs = gallery.leave.filter(person=found).select_related("by")
    if "withdraw" in request.POST:
        changed = sum(leave.withdraw(each, user) for each in theirs.filter(pk__in=numbers([request.POST["withdraw"]])))
        messages.success(request, f"The leave is withdrawn, and {counted(changed, 'mark')} changed.")
        return redirect(request.path)
    form = LeaveForm(posted(request), instance=Leave(gallery=gallery, person=found, by=user))
    if form.is_valid():
        meetings = counted(leave.grant(form.instance), "meeting")
        messages.success(request, f"Excused from {meetings}, and from any that is added on these days later.")
        return redirect(request.path)
    by_gallery, overall = rates.across(found, policy.galleries_run_by(user))
    tally = tallies(marks.filter(meeting__held=True), "person")[pk]
    context = {
        "gallery": gallery,
        "person": found,
        "page": page_of(request, marks.select_related("meeting").order_by("-meeting__starts"), 200),
        "tally": tally,
        "is_below": tally.is_below(gallery.threshold),
        "leave": theirs,
        "periods": found.memberships.filter(gallery=gallery, cancelled=False).order_by("since"),
        "by_gallery": by_gallery,
        "overall": overall,
        "form": form,
    }
    return render(request, "reports/person.html", context)
