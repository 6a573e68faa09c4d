from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in, staff
from faceweb.accounts.first_run import setup_token
from faceweb.galleries import model_pictures, weights
from faceweb.galleries.access import gallery_for
from faceweb.galleries.forms import KeyForm, KioskForm, NewGalleryForm
from faceweb.galleries.models import Gallery, Key, Pairing, Pulse
from faceweb.galleries.recogniser import recogniser_for
from faceweb.people.models import Photo
from faceweb.web import absolute, posted


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "galleries/welcome.html", {"needs_setup": bool(setup_token())})
    user = signed_in(request)
    if not user.is_staff:
        return redirect("my_record")
    galleries = Gallery.objects.run_by(user).annotate(size=Count("memberships")).order_by("name")
    return render(request, "galleries/home.html", {"galleries": galleries})


@transaction.atomic
def new_gallery(request: HttpRequest) -> HttpResponse:
    user, form = staff(request), NewGalleryForm(posted(request))
    if not form.is_valid():
        return render(request, "galleries/new.html", {"form": form})
    gallery = form.save()
    gallery.staff.add(user)
    return redirect(gallery)


def _state(gallery: Gallery) -> dict[str, Any]:
    job = gallery.jobs.filter(trial_method="").first()
    return {
        "gallery": gallery,
        "job": gallery.jobs.filter(state="running").first() or job,
        "version": gallery.model_in_use(),
        "size": gallery.roster().count(),
        "awaiting": Photo.objects.filter(approved=False, person__in=gallery.roster()).count(),
        "worker_alive": Pulse.alive(Pulse.Kind.WORKER).exists(),
        "no_weights": "" if weights.at_hand() else weights.why_missing(),
    }


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "galleries/overview.html", _state(gallery_for(request, slug)))


def state(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "galleries/state.html", _state(gallery_for(request, slug)))


def model(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    recogniser = recogniser_for(gallery)
    context = {"faces": model_pictures.axis_faces(recogniser), "points": model_pictures.member_points(recogniser)}
    return render(request, "galleries/model.html", context)


def devices(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    kiosk_form = KioskForm(request.POST if "pair" in request.POST else None, prefix="kiosk")
    key_form = KeyForm(request.POST if "issue" in request.POST else None, prefix="key")
    context = {
        "gallery": gallery,
        "kiosk_form": kiosk_form,
        "key_form": key_form,
        "kiosk_address": absolute(request, reverse("kiosk")),
        "code": kiosk_form.is_valid() and Pairing.offer(gallery, kiosk_form.cleaned_data["name"], user),
        "secret": key_form.is_valid() and Key.issue(gallery, by=user, **key_form.cleaned_data),
        "keys": gallery.keys.filter(revoked=None).order_by("pk"),
    }
    return render(request, "galleries/devices.html", context)


@require_POST
def revoke(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    key = get_object_or_404(gallery_for(request, slug).keys, pk=pk)
    key.revoke(signed_in(request))
    messages.success(request, f"“{key.name}” no longer has access.")
    return redirect("devices", slug)
