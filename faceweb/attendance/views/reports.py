from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import AuditEntry, audit
from faceweb.attendance import marking, reports
from faceweb.attendance.forms import ExcuseForm, PeriodForm
from faceweb.attendance.models import Mark, Meeting, Status
from faceweb.core import spreadsheets
from faceweb.core.pages import page_of, posted
from faceweb.galleries.access import gallery_for
from faceweb.people.models import Person

PEOPLE_PER_PAGE, MEETINGS_PER_PAGE = 50, 20
CHART_WIDTH = 1000


def grid(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, form = gallery_for(request, slug), PeriodForm(request.GET)
    held = form.meetings(gallery).filter(taken=True)
    meetings, marks = list(held), reports.marks_at(held)
    by_person, by_meeting = reports.tallies(marks, "person"), reports.tallies(marks, "meeting")
    people = list(Person.objects.filter(Q(pk__in=gallery.memberships.values("person")) | Q(pk__in=by_person)))
    if below := form.cleaned_data.get("below"):
        people = [person for person in people if (rate := by_person[person.pk].rate) is not None and rate < below]
    page = page_of(request, people, max(len(people), 1) if "everyone" in request.GET else PEOPLE_PER_PAGE)
    columns = page_of(request, meetings[::-1], MEETINGS_PER_PAGE, "columns")
    shown: list[Meeting] = list(columns)[::-1]
    cells = Mark.objects.filter(meeting__in=shown, person__in=list(page)).values_list("person", "meeting", "status")
    statuses = {(person, meeting): status for person, meeting, status in cells}
    closed = [meeting for meeting in meetings if meeting.state == Meeting.State.CLOSED]
    rated = [(meeting, rate) for meeting in closed if (rate := by_meeting[meeting.pk].rate) is not None]
    step = CHART_WIDTH / max(len(rated) - 1, 1)
    context = {
        "gallery": gallery,
        "form": form,
        "page": page,
        "columns": columns,
        "meetings": shown,
        "rows": [(p, by_person[p.pk], [statuses.get((p.pk, meeting.pk), "") for meeting in shown]) for p in page],
        "trend": [
            (meeting, rate, round(index * step), round(150 - 1.5 * rate)) for index, (meeting, rate) in enumerate(rated)
        ],
    }
    return render(request, "attendance/grid.html", context)


def hours(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, form = gallery_for(request, slug), PeriodForm(request.GET)
    held = form.meetings(gallery).filter(taken=True)
    page = page_of(request, held.dates("day", "day", order="DESC"), 1)
    days = [day | {"hours": reports.hours(day)} for day in reports.days(held.filter(day__in=list(page)))]
    return render(request, "attendance/hours.html", {"gallery": gallery, "form": form, "page": page, "days": days})


def export(request: HttpRequest, slug: str, table: str, kind: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    rows = (reports.mark_rows if table == "marks" else reports.hour_rows)(
        gallery, PeriodForm(request.GET).meetings(gallery)
    )
    audit(signed_in(request), AuditEntry.Action.EXPORT, f"The {table} of gallery {gallery.pk} were exported.")
    return spreadsheets.download(f"{slug}-{table}", kind, rows)


def person(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    gallery, form = gallery_for(request, slug), ExcuseForm(posted(request))
    marks = Mark.objects.filter(person=pk, meeting__gallery=gallery, meeting__cancelled=False)
    found = get_object_or_404(Person.objects.all() if marks.exists() else gallery.members, pk=pk)
    if form.is_valid():
        days = form.cleaned_data["first_day"], form.cleaned_data["last_day"]
        attended = marks.filter(status__in=[Status.PRESENT, Status.LATE]).values("meeting")
        meetings = gallery.meetings.filter(cancelled=False, day__range=days).exclude(pk__in=attended)
        with transaction.atomic():
            count = sum(
                marking.set_marks(meeting, [pk], Status.EXCUSED, signed_in(request), form.cleaned_data["reason"])
                for meeting in meetings
                if meeting.expected().filter(pk=pk).exists()
            )
        messages.success(request, f"Excused from {count} meeting{pluralize(count)}.")
        return redirect(request.path)
    listed = list(marks.select_related("meeting").order_by("-meeting__starts"))
    tally = reports.tally_of([mark for mark in listed if mark.meeting.taken])
    context = {"gallery": gallery, "person": found, "marks": listed, "tally": tally, "form": form}
    return render(request, "attendance/person.html", context)
