from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from faceweb.accounts.access import signed_in, staff
from faceweb.galleries import policy
from faceweb.history.access import snapshots_open_to
from faceweb.history.filters import SightingFilter
from faceweb.history.models import Sighting

PAGE = 50


def history(request: HttpRequest) -> HttpResponse:
    user = staff(request)
    galleries = policy.galleries_run_by(user)
    gallery = galleries.filter(slug=request.GET.get("gallery", "").replace("\0", "")).first()
    if gallery:
        timezone.activate(gallery.zone)
    filters = SightingFilter(request.GET, galleries)
    # Paging by time, and joining only what is shown, keeps this quick among millions.
    latest = list(filters.qs.values_list("pk", flat=True)[: PAGE + 1]) if filters.is_valid() else []
    sightings = list(Sighting.objects.filter(pk__in=latest[:PAGE]).select_related("gallery", "camera", "person"))
    with_snapshot = set(snapshots_open_to(user).filter(pk__in=latest).values_list("pk", flat=True))
    older = sightings[-1].pk if len(latest) > PAGE else None
    context = {"gallery": gallery, "form": filters.form, "sightings": sightings, "older": older}
    return render(request, "history/history.html", context | {"with_snapshot": with_snapshot})


def thumbnail(request: HttpRequest, pk: int) -> HttpResponse:
    return HttpResponse(bytes(get_object_or_404(snapshots_open_to(signed_in(request)), pk=pk).thumbnail), "image/jpeg")
