from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in, staff
from faceweb.galleries import policy
from faceweb.galleries.namesakes import namesakes_of
from faceweb.history import attempts
from faceweb.history.access import snapshots_open_to
from faceweb.history.filters import SightingFilter
from faceweb.history.models import Sighting

PAGE_SIZE = 50


def history(request: HttpRequest) -> HttpResponse:
    user = staff(request)
    galleries = policy.galleries_run_by(user)
    gallery = galleries.filter(slug=request.GET.get("gallery", "").replace("\0", "")).first()
    if gallery:
        timezone.activate(gallery.zone)
    filters = SightingFilter(request.GET, galleries)
    # Paging by time, and joining only what is shown, keeps this quick among millions.
    latest = list(filters.qs.values_list("pk", flat=True)[: PAGE_SIZE + 1]) if filters.is_valid() else []
    sightings = list(Sighting.objects.filter(pk__in=latest[:PAGE_SIZE]).select_related("gallery", "camera", "person"))
    with_snapshot = set(snapshots_open_to(user).filter(pk__in=latest).values_list("pk", flat=True))
    older = sightings[-1].pk if len(latest) > PAGE_SIZE else None
    context = {
        "gallery": gallery,
        "form": filters.form,
        "sightings": sightings,
        "older": older,
        "with_snapshot": with_snapshot,
        "pausing": attempts.latest_of_each_pause(sightings),
        "namesakes": namesakes_of((each.person for each in sightings if each.person), user),
    }
    return render(request, "history/history.html", context)


@require_POST
def lift_pause(request: HttpRequest, pk: int) -> HttpResponse:
    """Whoever may take attendance where the attempt was made could as well mark the person by hand."""
    allowed = Sighting.objects.filter(gallery__in=policy.galleries_marked_by(signed_in(request)))
    attempt = get_object_or_404(allowed.filter(person__isnull=False).exclude(failure=""), pk=pk)
    assert attempt.person
    was_paused = attempts.is_paused(attempt.person.pk)
    attempts.lift_pause(attempt.person.pk)
    if was_paused:
        messages.success(request, _("%(name)s can check in by face again.") % {"name": attempt.person.name})
    else:
        messages.info(request, _("The pause for %(name)s was over already.") % {"name": attempt.person.name})
    back = request.POST.get("next", "")
    return redirect(back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "home")


def thumbnail(request: HttpRequest, pk: int) -> HttpResponse:
    return HttpResponse(bytes(get_object_or_404(snapshots_open_to(signed_in(request)), pk=pk).thumbnail), "image/jpeg")
