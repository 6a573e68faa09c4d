"""A gallery's overview, and its settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.attendance.tallies import total
from faceweb.core.pages import posted
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job
from faceweb.recognisers.views import recognition_state
from faceweb.reports.selection import Selection

# The admin shows the same sections.
SECTIONS = [
    (gettext_lazy("General"), ["name", "time_zone"]),
    (gettext_lazy("Attendance"), ["threshold", "check_out", "observes_holidays", "faceless_check_in"]),
    (gettext_lazy("Privacy"), ["remote_check_in", "keep_unknown_faces"]),
    (gettext_lazy("Recognition"), ["method", "strictness"]),
]
FOR_ADMINISTRATORS = ["method"]


class SettingsForm(forms.ModelForm[Gallery]):
    class Meta:
        model = Gallery
        fields = [name for _, names in SECTIONS for name in names]

    def __init__(self, data: Any, gallery: Gallery, user: User) -> None:
        super().__init__(data, instance=gallery)
        if not policy.is_administrator(user):
            for name in FOR_ADMINISTRATORS:
                self.fields[name].disabled = True
                self.fields[name].help_text = gettext("Only an administrator can change this.")

    def sections(self) -> list[tuple[Any, list[forms.BoundField]]]:
        return [(title, [self[name] for name in names]) for title, names in SECTIONS]


@transaction.atomic
def save_settings(gallery: Gallery, by: User) -> Job | None:
    """Returns the trial of a paper's method, if one was chosen. That method is used only once it is confirmed."""
    held_back = save_gallery(gallery, by)
    return jobs.request(gallery.pk, held_back) if held_back else None


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    selection = Selection(gallery, below=gallery.threshold, current=True)
    context = {
        "tally": total(selection.tallies.values()),
        "held": selection.meetings.count(),
        "under_threshold": len(selection.people) if gallery.threshold else None,
    }
    return render(request, "galleries/overview.html", context | recognition_state(gallery))


def settings(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    # The form gets a copy of its own, so that a name that it refuses does not reach the page's heading.
    form = SettingsForm(posted(request), Gallery.objects.get(pk=gallery.pk), user)
    if not form.is_valid():
        return render(request, "galleries/settings.html", {"gallery": gallery, "form": form})
    if trial := save_settings(form.instance, user):
        return redirect("trial", slug, trial.pk)
    messages.success(request, gettext("The settings are saved."))
    return redirect("gallery_settings", slug)
