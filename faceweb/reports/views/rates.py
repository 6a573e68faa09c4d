"""Who attended, for a gallery and for one person."""

from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in
from faceweb.attendance import leave
from faceweb.attendance.forms import LeaveForm
from faceweb.attendance.models import Leave, Mark
from faceweb.attendance.statuses import status_choices
from faceweb.attendance.tallies import Tally, tallies
from faceweb.core.pages import numbers, page_of, posted
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for
from faceweb.people.models import Person
from faceweb.reports import rates
from faceweb.reports.forms import SelectionForm
from faceweb.schedule.models import Meeting

PEOPLE_PER_PAGE, MEETINGS_PER_PAGE = 50, 20
CHART_WIDTH, CHART_HEIGHT = 1000, 150


class Row(NamedTuple):
    person: Person
    tally: Tally
    is_below: bool
    has_left: bool
    marks: list[tuple[str, str]]  # the status and its initial, for each column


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
    initials = {choice.value: choice.initial for choice in status_choices()}
    current = set(gallery.roster().values_list("pk", flat=True))

    def row(person: Person) -> Row:
        tally = selection.tallies[person.pk]
        theirs = [statuses.get((person.pk, meeting.pk), "") for meeting in shown]
        has_left = person.pk not in current and not gallery.archived
        marks = [(status, initials.get(status, "")) for status in theirs]
        return Row(person, tally, tally.is_below(gallery.threshold), has_left, marks)

    # As on the page of warnings, those who have left are not counted.
    below = [each for each in people if each.pk in current and selection.tallies[each.pk].is_below(gallery.threshold)]
    context = {
        "gallery": gallery,
        "form": form,
        "page": page,
        "columns": columns,
        "meetings": shown,
        "rows": [row(person) for person in page],
        "statuses": status_choices(),
        "below_threshold": len(below),
        "is_filtered": form.has_changed(),
        "trend": _trend([(each, by_meeting[each.pk]) for each in meetings if each.state == Meeting.State.CLOSED]),
    }
    return render(request, "reports/grid.html", context)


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
        _withdraw(request, theirs.filter(pk__in=numbers([request.POST["withdraw"]])).first())
        return redirect(request.path)
    form = LeaveForm(posted(request), instance=Leave(gallery=gallery, person=found, by=user))
    if form.is_valid():
        _grant(request, form.instance)
        return redirect(request.path)
    by_gallery, overall = rates.across(found, policy.galleries_run_by(user))
    tally = dict(by_gallery)[gallery]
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


def _grant(request: HttpRequest, new: Leave) -> None:
    if changed := leave.grant(new):
        text = ngettext(
            "The leave is saved, and %(count)d mark changed.",
            "The leave is saved, and %(count)d marks changed.",
            changed,
        )
        messages.success(request, text % {"count": changed})
    else:
        messages.success(request, _("The leave is saved. It changes no mark so far."))


def _withdraw(request: HttpRequest, granted: Leave | None) -> None:
    if granted is None:
        messages.info(request, _("That leave was withdrawn already."))
    elif changed := leave.withdraw(granted, signed_in(request)):
        text = ngettext(
            "The leave is withdrawn, and %(count)d mark changed.",
            "The leave is withdrawn, and %(count)d marks changed.",
            changed,
        )
        messages.success(request, text % {"count": changed})
    else:
        messages.success(request, _("The leave is withdrawn. No mark changed."))
