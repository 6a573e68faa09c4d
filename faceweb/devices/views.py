"""A gallery's devices are its staff's. A room's serve many galleries, so they are the administrators'."""

from typing import Any

from django.contrib import messages
from django.db.models import RestrictedError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from faceweb.accounts.access import administrator, signed_in
from faceweb.core.addresses import absolute
from faceweb.core.pages import posted
from faceweb.devices.forms import FixedCameraForm, KeyForm, KioskForm, RoomForm
from faceweb.devices.models import Key, Pairing, Room
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery


def _pairing(request: HttpRequest, place: Gallery | Room) -> dict[str, Any]:
    form = KioskForm(request.POST if "pair" in request.POST else None, prefix="kiosk")
    return {
        "kiosk_form": form,
        "kiosk_address": absolute(request, reverse("kiosk")),
        "code": form.is_valid() and Pairing.offer(place, form.cleaned_data["name"], signed_in(request)),
    }


def _fixed_camera(request: HttpRequest, place: Gallery | Room) -> dict[str, Any]:
    """It marks whoever it sees, even a photo, so only an administrator can add one."""
    form = FixedCameraForm(request.POST if "add_camera" in request.POST else None, prefix="camera")
    name = form.cleaned_data["name"] if form.is_valid() else ""
    return {
        "camera_form": form,
        "camera_key": name and Key.issue(place, name, Key.Scope.CAMERA, administrator(request)),
        "site_address": absolute(request, "/").rstrip("/"),
    }


def devices(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    key_form = KeyForm(request.POST if "issue" in request.POST else None, prefix="key")
    in_its_rooms = Key.objects.filter(room__in=gallery.meetings.values("room"))
    context = {
        "gallery": gallery,
        "key_form": key_form,
        "secret": key_form.is_valid() and Key.issue(gallery, by=signed_in(request), **key_form.cleaned_data),
        "keys": (gallery.keys.all() | in_its_rooms).filter(revoked=None).select_related("room").order_by("pk"),
    }
    return render(
        request, "devices/devices.html", context | _pairing(request, gallery) | _fixed_camera(request, gallery)
    )


@require_POST
def revoke(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    _revoke(request, get_object_or_404(gallery_for(request, slug).keys, pk=pk))
    return redirect("devices", slug)


def _revoke(request: HttpRequest, key: Key) -> None:
    key.revoke(signed_in(request))
    messages.success(request, _("“%(name)s” no longer has access.") % {"name": key.name})


def rooms(request: HttpRequest) -> HttpResponse:
    administrator(request)
    form = RoomForm(posted(request))
    if form.is_valid():
        return redirect("room_devices", form.save().pk)
    kiosks = Key.objects.filter(scope__in=Key.AT_DOORS, revoked=None).select_related("room", "gallery")
    context = {"form": form, "rooms": Room.objects.all(), "keys": kiosks.order_by("room", "gallery", "pk")}
    return render(request, "devices/rooms.html", context)


def room(request: HttpRequest, pk: int) -> HttpResponse:
    administrator(request)
    found = get_object_or_404(Room, pk=pk)
    if "remove" in request.POST:
        return _remove_room(request, found)
    form = RoomForm(request.POST if "rename" in request.POST else None, instance=Room.objects.get(pk=pk))
    if form.is_valid():
        return redirect("room_devices", form.save().pk)
    context = {"room": found, "form": form, "keys": found.keys.filter(revoked=None).order_by("pk")}
    return render(request, "devices/room.html", context | _pairing(request, found) | _fixed_camera(request, found))


def _remove_room(request: HttpRequest, found: Room) -> HttpResponse:
    try:
        found.delete()
        messages.success(request, _("“%(name)s” is removed.") % {"name": found})
    except RestrictedError:
        messages.error(
            request,
            _("Meetings are held in “%(name)s”, so it cannot be removed. You can rename it.") % {"name": found},
        )
    return redirect("rooms")


@require_POST
def revoke_in_room(request: HttpRequest, room: int, pk: int) -> HttpResponse:
    administrator(request)
    _revoke(request, get_object_or_404(Key, room=room, pk=pk))
    return redirect("room_devices", room)
