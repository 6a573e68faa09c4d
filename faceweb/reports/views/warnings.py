"""The gallery's threshold, who is under it, and the emails that tell them so."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in
from faceweb.core.pages import numbers
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.reports import warnings
from faceweb.reports.forms import ThresholdForm, WarningForm


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    threshold = ThresholdForm(
        request.POST if "save" in request.POST else None, initial={"threshold": gallery.threshold}
    )
    if threshold.is_valid():
        Gallery.objects.filter(pk=gallery.pk).update(**threshold.cleaned_data)
        if threshold.has_changed():
            messages.success(request, _("The required attendance is saved."))
        else:
            messages.info(request, _("Nothing was changed."))
        return redirect(request.path)
    form = WarningForm(request.POST if {"preview", "send", "back"} & set(request.POST) else None)
    ticked, candidates = set(numbers(request.POST.getlist("person"))), warnings.candidates(gallery)
    if form.is_valid() and settings.SENDS_EMAIL and "back" not in request.POST:
        note = form.cleaned_data["note"]
        if "send" in request.POST:
            _report_sending(request, warnings.queue(gallery, ticked, note, user))
            return redirect(request.path)
        due = [each for each in candidates if each.is_due and each.person.pk in ticked]
        if emails := [warnings.compose(gallery, each, note, user) for each in due]:
            return render(request, "reports/warning_preview.html", {"gallery": gallery, "emails": emails, "note": note})
        messages.error(request, _("Tick at least one person who has not been warned yet."))
    context = {
        "gallery": gallery,
        "threshold": threshold,
        "form": form,
        "rows": [(each, each.person.pk in ticked or not form.is_bound) for each in candidates],
        "any_due": any(each.is_due for each in candidates),
    }
    return render(request, "reports/warnings.html", context)


def _report_sending(request: HttpRequest, queued: int) -> None:
    if queued:
        text = ngettext(
            "%(count)d warning will be sent in a moment.", "%(count)d warnings will be sent in a moment.", queued
        )
        messages.success(request, text % {"count": queued})
    else:
        messages.info(request, _("No warning was sent: none of these people is due one."))
