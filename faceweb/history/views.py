from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone

from faceweb.accounts.access import signed_in, staff
from faceweb.galleries.models import Gallery
from faceweb.history.filters import SightingFilter
from faceweb.history.models import Sighting, Snapshot

PAGE = 50


def history(request: HttpRequest) -> HttpResponse:
    galleries = Gallery.objects.run_by(staff(request))
    gallery = galleries.filter(slug=request.GET.get("gallery", "").replace("\0", "")).first()
    if gallery:
        timezone.activate(gallery.zone)
    filters = SightingFilter(request.GET, galleries)
    # Paging by time, and joining only what is shown, keeps this quick among millions.
    latest = list(filters.qs.values_list("pk", flat=True)[: PAGE + 1]) if filters.is_valid() else []
    sightings = list(
        Sighting.objects.filter(pk__in=latest[:PAGE])
        .select_related("gallery", "camera", "person")
        .annotate(has_snapshot=Exists(Snapshot.objects.filter(pk=OuterRef("pk"))))
    )
    older = sightings[-1].pk if len(latest) > PAGE else None
    context = {"gallery": gallery, "form": filters.form, "sightings": sightings, "older": older}
    return render(request, "history/history.html", context)


def thumbnail(request: HttpRequest, pk: int) -> HttpResponse:
    user = signed_in(request)
    theirs = Q(sighting__gallery__in=Gallery.objects.run_by(user)) | Q(sighting__person__user=user)
    return HttpResponse(bytes(get_object_or_404(Snapshot.objects.filter(theirs), pk=pk).thumbnail), "image/jpeg")
