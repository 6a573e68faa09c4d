from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone

from faceweb.accounts.access import signed_in
from faceweb.attendance import corrections
from faceweb.attendance.forms import CorrectionForm
from faceweb.core.errors import RefusedError
from faceweb.galleries import policy
from faceweb.galleries.access import entered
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
    undoing = "undo" in request.POST
    data = request.POST if request.method == "POST" and not undoing else None
    form, refusal = CorrectionForm(data, members.exclude(pk=sighting.person_id or 0)), ""
    try:
        if undoing and sighting.corrected:
            corrections.correct(sighting, sighting.first_named, user)
            messages.success(request, "The correction is undone.")
        elif form.is_valid():
            person, add_to_photos = form.cleaned_data["person"], form.cleaned_data["add_to_photos"]
            if add_to_photos and person and not policy.people_managed_by(user).filter(pk=person.pk).exists():
                raise RefusedError(f"{person} has left this gallery, so you cannot add to their photos.")
            confirmed = form.cleaned_data["confirmed"]
            corrections.correct(sighting, person, user, add_to_photos=add_to_photos, confirmed=confirmed)
            messages.success(request, "The sighting is corrected, and so are the marks that rest on it.")
    except RefusedError as error:
        refusal = str(error)
    if (undoing or form.is_valid()) and not refusal:
        return redirect(reverse("history", query={"gallery": gallery.slug}))
    snapshot = snapshots_open_to(user).filter(pk=pk).first()
    context = {"gallery": gallery, "sighting": sighting, "snapshot": snapshot, "form": form, "refusal": refusal}
    return render(request, "attendance/correct.html", context | {"tap": corrections.standing_tap(sighting)})
