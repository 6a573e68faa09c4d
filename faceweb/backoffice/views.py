"""The health of a gallery's model, and the trial of another method."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext

from faceweb.accounts.access import administrator, signed_in
from faceweb.core.pages import numbers
from faceweb.galleries.access import gallery_for
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, Photo
from faceweb.recognisers import jobs
from faceweb.recognisers.models import Job, model_in_use

MAX_LISTED = 50


def _findings(gallery: Gallery, health: dict[str, Any]) -> dict[str, Any]:
    """A health record with its numbers turned into people. Whoever has left since is left out."""
    lists = {name: health.get(name, [])[:MAX_LISTED] for name in ("not_enrolled", "few_photos", "often_unknown")}
    misfits, duplicates = (health.get(name, [])[:MAX_LISTED] for name in ("misfits", "duplicates"))
    photos = Photo.objects.light().filter(person__in=gallery.roster()).in_bulk([photo for photo, _ in misfits])
    wanted = [pk for each in (*lists.values(), *duplicates, [other for _, other in misfits]) for pk in each]
    people = gallery.roster().in_bulk(wanted)
    return {
        "gallery": gallery,
        "health": health,
        **{name: [people[pk] for pk in each if pk in people] for name, each in lists.items()},
        "misfits": [(photos[photo], people[other]) for photo, other in misfits if photo in photos and other in people],
        "several_faces": _several_faces(gallery, health.get("several_faces", [])[:MAX_LISTED]),
        "duplicates": [
            (people[first], people[second]) for first, second in duplicates if {first, second} <= set(people)
        ],
    }


def _several_faces(gallery: Gallery, found: list[Any]) -> list[tuple[Person, list[list[int]]]]:
    """Each person, with the photos of each face. Photos that have been deleted since are left out."""
    people = gallery.roster().in_bulk([person for person, _ in found])
    existing = set(Photo.objects.filter(person__in=people).values_list("pk", flat=True))
    still_mixed = []
    for person, faces in found:
        remaining = [kept for face in faces if (kept := [photo for photo in face if photo in existing])]
        if person in people and len(remaining) > 1:
            still_mixed.append((people[person], remaining))
    return still_mixed


def health(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    if request.method == "POST":
        _remedy(request, gallery)
        return redirect("health", slug)
    version = model_in_use(gallery)
    context = _findings(gallery, version.health if version else {}) | {"version": version}
    return render(request, "recognisers/health.html", context)


def _remedy(request: HttpRequest, gallery: Gallery) -> None:
    if photos := numbers(" ".join(request.POST.getlist("delete_photo")).split()):
        Photo.objects.filter(pk__in=photos, person__in=gallery.roster()).discard()
    else:
        jobs.request(gallery.pk)
    messages.success(request, gettext("The gallery is being trained again."))


def trial(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    gallery = gallery_for(request, slug)
    administrator(request)
    job = get_object_or_404(gallery.jobs.exclude(trial_method=""), pk=pk)
    if request.method == "POST" and job.state == Job.State.DONE:
        gallery.method = job.trial_method
        save_gallery(gallery, signed_in(request), tried=True)
        messages.success(
            request, gettext("%(gallery)s is switching to %(method)s.") % {"gallery": gallery, "method": gallery.method}
        )
        return redirect("gallery_settings", slug)
    context = _findings(gallery, job.trial_health) | {"job": job, "version": model_in_use(gallery)}
    return render(request, "recognisers/trial.html", context)
