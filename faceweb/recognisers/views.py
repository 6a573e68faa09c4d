from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.people.models import Photo
from faceweb.recognisers import model_pictures, weights
from faceweb.recognisers.models import model_in_use
from faceweb.recognisers.recogniser import recogniser_for
from faceweb.runtime.models import Heartbeat


def recognition_state(gallery: Gallery) -> dict[str, Any]:
    job = gallery.jobs.filter(trial_method="").first()
    return {
        "gallery": gallery,
        "job": gallery.jobs.filter(state="running").first() or job,
        "version": model_in_use(gallery),
        "can_name": bool(recogniser_for(gallery).model.people),
        "size": gallery.roster().count(),
        "awaiting": Photo.objects.filter(approved=False, person__in=gallery.roster()).count(),
        "worker_alive": Heartbeat.alive(Heartbeat.Kind.WORKER).exists(),
        "no_weights": "" if weights.are_available() else weights.why_missing(),
    }


def state(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "recognisers/state.html", recognition_state(gallery_for(request, slug)))


def model(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    recogniser = recogniser_for(gallery)
    context = {"faces": model_pictures.axis_faces(recogniser), "points": model_pictures.member_points(recogniser)}
    return render(request, "recognisers/model.html", context)
