from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in
from faceweb.attendance import corrections
from faceweb.attendance.forms import CorrectionForm
from faceweb.core.errors import RefusedError
from faceweb.core.pages import posted
from faceweb.galleries import policy
from faceweb.galleries.access import entered
from faceweb.galleries.namesakes import namesakes
from faceweb.history.access import snapshots_open_to
from faceweb.history.models import Sighting
from faceweb.people.models import ConsentState


def correct(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    sighting = get_object_or_404(Sighting.objects.filter(gallery__in=policy.galleries_run_by(user)), pk=pk)
    gallery = sighting.gallery
    entered(request, gallery)
    # A night shift expects the members of the day on which it began.
    days = {timezone.localdate(sighting.at), *gallery.meetings.open_at(sighting.at).values_list("day", flat=True)}
    members = (gallery.members_on(min(days)) | gallery.members_on(max(days))).filter(consent=ConsentState.GIVEN)
    details = namesakes(gallery.past_and_present(), user)
    undoing, refusal = "undo" in request.POST, ""
    form = CorrectionForm(None if undoing else posted(request), members.exclude(pk=sighting.person_id or 0), details)
    if undoing or form.is_valid():
        try:
            if undoing:
                _undo(request, sighting)
            else:
                _correct(request, sighting, form)
            return redirect(reverse("history", query={"gallery": gallery.slug}))
        except RefusedError as error:
            refusal = str(error)
    context = {
        "gallery": gallery,
        "sighting": sighting,
        "snapshot": snapshots_open_to(user).filter(pk=pk).first(),
        "form": form,
        "refusal": refusal,
        "tap": corrections.standing_tap(sighting),
        "namesakes": details,
    }
    return render(request, "attendance/correct.html", context)


def _undo(request: HttpRequest, sighting: Sighting) -> None:
    if sighting.corrected and corrections.correct(sighting, sighting.first_named, signed_in(request)) is not None:
        messages.success(request, _("The correction is undone."))
    else:
        messages.info(request, _("There was no correction to undo."))


def _correct(request: HttpRequest, sighting: Sighting, form: CorrectionForm) -> None:
    changed = corrections.correct(sighting, by=signed_in(request), **form.cleaned_data)
    if changed is None:
        messages.info(request, _("Nothing was changed."))
    elif changed:
        text = ngettext(
            "The entry is corrected, and %(count)d mark changed.",
            "The entry is corrected, and %(count)d marks changed.",
            changed,
        )
        messages.success(request, text % {"count": changed})
    else:
        messages.success(request, _("The entry is corrected. No mark changed."))
