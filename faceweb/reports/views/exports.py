from django.http import HttpRequest
from django.http.response import HttpResponseBase

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import AuditEntry, audit
from faceweb.core import spreadsheets
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for
from faceweb.reports import exports
from faceweb.reports.forms import SelectionForm
from faceweb.reports.views.hours import chosen_timesheet


def export(request: HttpRequest, slug: str, table: str, kind: str) -> HttpResponseBase:
    gallery, user = gallery_for(request, slug), signed_in(request)
    selection, name = SelectionForm(gallery, request.GET).selection(), f"{slug}-{table}"
    if table == "summary":
        managed = policy.people_managed_by(user).filter(pk__in=gallery.memberships.values("person"))
        rows = exports.summary(selection, with_email=set(managed.values_list("pk", flat=True)))
    elif table == "marks":
        rows = exports.marks(selection)
    elif table == "hours":
        rows = exports.hours_per_day(selection)
    else:
        sheet = chosen_timesheet(request, gallery)
        rows, name = exports.timesheet(sheet), f"{name}-{sheet.days[0]:%Y-%m}"
    audit(user, AuditEntry.Action.EXPORT, f"The table “{table}” of gallery {gallery.pk} was exported.")
    return spreadsheets.download(name, kind, rows)
