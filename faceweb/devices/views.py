from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in
from faceweb.core.addresses import absolute
from faceweb.devices.forms import KeyForm, KioskForm
from faceweb.devices.models import Key, Pairing
from faceweb.galleries.access import gallery_for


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
    return render(request, "devices/devices.html", context)


@require_POST
def revoke(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    key = get_object_or_404(gallery_for(request, slug).keys, pk=pk)
    key.revoke(signed_in(request))
    messages.success(request, f"“{key.name}” no longer has access.")
    return redirect("devices", slug)
