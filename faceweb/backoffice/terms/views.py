from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from faceweb.accounts.access import administrator, signed_in
from faceweb.backoffice.terms import archive, copying, deletion
from faceweb.core.forms import DaysForm
from faceweb.core.names import folded
from faceweb.core.pages import refusals_shown
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery


class CopyForm(DaysForm):
    name = forms.CharField(label=gettext_lazy("Name of the new gallery"), max_length=100)
    with_members = forms.BooleanField(label=gettext_lazy("Copy the members too, with their groups"), required=False)

    field_order = ["name"]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Gallery.objects.filter(sort_name=folded(name)).exists():
            raise forms.ValidationError(_("There is already a gallery of this name."))
        return name


def term(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    gallery = get_object_or_404(policy.galleries_run_by(user), slug=slug)
    form = CopyForm(request.POST if "copy" in request.POST else None)
    form.fields["last_day"].help_text = _("Leave it empty for a term as long as this one.")
    if form.is_valid():
        return _copy(request, gallery, form)
    if request.method == "POST" and not form.is_bound:
        with refusals_shown(request):
            if "archive" in request.POST:
                archive.archive(gallery, user)
                messages.success(
                    request,
                    _("“%(gallery)s” is archived. You can still read and export its records.") % {"gallery": gallery},
                )
            elif "bring_back" in request.POST:
                left_out = archive.bring_back(gallery, user)
                messages.success(request, _("“%(gallery)s” is in use again.") % {"gallery": gallery})
                _report_left_out(request, left_out)
            elif "delete" in request.POST:
                return _delete(request, gallery)
        return redirect("term", slug)
    context = {
        "gallery": gallery,
        "form": form,
        "members": len(archive.last_members(gallery)),
        "losses": deletion.Losses(gallery),
    }
    return render(request, "schedule/term.html", context)


def _copy(request: HttpRequest, gallery: Gallery, form: CopyForm) -> HttpResponse:
    given = form.cleaned_data
    days = copying.Term(given["first_day"], given["last_day"] if form.data.get("last_day") else None)
    made = copying.copy_gallery(gallery, given["name"], days, signed_in(request), with_members=given["with_members"])
    new, meetings = made.gallery, made.gallery.meetings.count()
    messages.success(
        request,
        _("“%(new)s” is ready. Meetings: %(meetings)s. Members: %(members)s.")
        % {"new": new, "meetings": meetings, "members": made.members},
    )
    _report_left_out(request, made.left_out)
    return redirect("timetable", made.gallery.slug)


def _delete(request: HttpRequest, gallery: Gallery) -> HttpResponse:
    user = administrator(request)
    if folded(request.POST.get("confirmation", "")) != folded(gallery.name):
        messages.error(request, _("That is not this gallery's name, so nothing was deleted."))
        return redirect("term", gallery.slug)
    deletion.delete_gallery(gallery, user)
    messages.success(request, _("“%(gallery)s” is deleted.") % {"gallery": gallery})
    return redirect("home")


def _report_left_out(request: HttpRequest, count: int) -> None:
    if count:
        note = ngettext(
            "%(count)s person was left out, who now belongs to other staff's galleries. An administrator can add them.",
            "%(count)s people were left out, who now belong to other staff's galleries. An administrator can add them.",
            count,
        )
        messages.warning(request, note % {"count": count})
