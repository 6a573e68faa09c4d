"""Who is in now, hours per day, and the monthly timesheet."""

from dataclasses import replace
from datetime import timedelta

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from faceweb.attendance.self_service import inside_now
from faceweb.core.pages import page_of
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.reports import hours
from faceweb.reports.forms import MonthForm, SelectionForm
from faceweb.reports.timesheet import Timesheet, timesheet


def who_is_in(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    return render(request, "reports/who_is_in.html", {"gallery": gallery, "marks": inside_now(gallery.meetings.all())})


def per_day(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    form = SelectionForm(gallery, request.GET)
    selection = replace(form.selection(), below=None)
    page = page_of(request, selection.meetings.dates("day", "day", order="DESC"), 1)
    days = [row for day in page for row in hours.by_name(replace(selection, since=day, until=day))]
    return render(request, "reports/hours.html", {"gallery": gallery, "form": form, "page": page, "days": days})


def chosen_timesheet(request: HttpRequest, gallery: Gallery) -> Timesheet:
    days, selection = MonthForm(request.GET).days(gallery.today()), SelectionForm(gallery, request.GET).selection()
    return timesheet(replace(selection, since=days[0], until=days[-1], below=None), days)


def month(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    sheet = chosen_timesheet(request, gallery)
    context = {
        "gallery": gallery,
        "form": SelectionForm(gallery, request.GET),
        "sheet": sheet,
        "page": page_of(request, sheet.lines, max(len(sheet.lines), 1) if "everyone" in request.GET else 50),
        "previous": f"{sheet.days[0] - timedelta(days=1):%Y-%m}",
        "next": f"{sheet.days[-1] + timedelta(days=1):%Y-%m}",
    }
    return render(request, "reports/timesheet.html", context)
