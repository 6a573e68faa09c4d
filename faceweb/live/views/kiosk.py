"""A kiosk's page, its pairing, and checking in there by PIN or badge."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from faceweb.accounts.access import signed_in
from faceweb.attendance import badges, self_service
from faceweb.attendance.models import Source
from faceweb.attendance.self_service import Door
from faceweb.core.errors import RefusedError
from faceweb.core.qr import read_qr
from faceweb.devices import kiosks
from faceweb.devices.models import Key, Pairing
from faceweb.galleries import policy
from faceweb.live import offers
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting, MeetingQuerySet
from recognition.images import MAX_FRAME_BYTES, Frame, UnusableImageError


def _key(request: HttpRequest) -> Key:
    if key := kiosks.key_of(request):
        return key
    raise Http404


def _in_its_language(view: Callable[[HttpRequest, Key], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """For a view that only a kiosk may use. It is given the kiosk's key."""

    @wraps(view)
    def kiosk_view(request: HttpRequest) -> HttpResponse:
        key = _key(request)
        with translation.override(key.language):
            return view(request, key)

    return kiosk_view


def _meetings(key: Key) -> MeetingQuerySet:
    return Meeting.objects.filter(room=key.room) if key.room else Meeting.objects.filter(gallery=key.gallery_id or 0)


@login_not_required
def kiosk(request: HttpRequest) -> HttpResponse:
    if key := kiosks.key_of(request):
        auth.logout(request)  # No sign-in stays on a tablet at a door.
        latest = _meetings(key).select_related("gallery").last()
        gallery = key.gallery or (latest and latest.gallery)
        context = {
            "key": key,
            "zone": gallery.time_zone if gallery else settings.TIME_ZONE,
            "digits": badges.PIN_DIGITS,
        }
        with translation.override(key.language):
            page = render(request, "live/kiosk.html", context)
        return kiosks.remember(page, request.COOKIES[kiosks.KIOSK_COOKIE])
    if secret := "code" in request.POST and Pairing.redeem(request.POST["code"]):
        return kiosks.remember(redirect("kiosk"), secret)
    was_paired = kiosks.KIOSK_COOKIE in request.COOKIES
    return render(request, "live/pair.html", {"wrong_code": "code" in request.POST, "was_paired": was_paired})


@login_not_required
@_in_its_language
def next_meeting(request: HttpRequest, key: Key) -> HttpResponse:
    """When the next meeting opens. An offline kiosk also learns here that it was revoked."""
    if request.GET.get("language", key.language) != key.language:  # Staff have chosen another since its page loaded.
        return HttpResponseClientRefresh()
    upcoming = _meetings(key).not_cancelled().filter(opens__gt=timezone.now()).order_by("opens").first()
    if upcoming:
        timezone.activate(upcoming.gallery.zone)
    return render(request, "live/kiosk_next.html", {"meeting": upcoming})


@login_not_required
def service_worker(request: HttpRequest) -> HttpResponse:
    """A worker reaches only the addresses under its own, so it cannot be served with the static files."""
    key = kiosks.key_of(request)
    with translation.override(key.language if key else translation.get_language()):
        waiting = render_to_string("live/kiosk_waiting.html")
    script = (settings.RESOURCES / "static/js/kiosk-worker.js").read_text("utf-8")
    return HttpResponse(f"const WAITING = {json.dumps(waiting)};\n{script}", "text/javascript; charset=utf-8")


@require_POST
def unpair(request: HttpRequest) -> HttpResponse:
    """Only for whoever could revoke it, or any passer-by could switch a door off."""
    key, user = _key(request), signed_in(request)
    if not user.is_superuser and not policy.galleries_run_by(user).filter(pk=key.gallery_id or 0).exists():
        raise PermissionDenied(_("Only its gallery's staff, or an administrator, can unpair this kiosk."))
    key.revoke(user)
    messages.success(request, _("This browser is no longer a kiosk."))
    response = redirect("home")
    response.delete_cookie(kiosks.KIOSK_COOKIE)
    return response


@login_not_required
@require_POST
@_in_its_language
def without_face(request: HttpRequest, key: Key) -> HttpResponse:
    """Takes a `pin`, a `frame` that may show a badge, or an offer. The greeting is the same as for a face."""
    door = Door(Source.PIN, key.pk, key.room_id)
    try:
        if token := request.POST.get("choose"):
            person, outcome = offers.accept(token, door)
            return JsonResponse({"greeting": offers.greeting(outcome, door, Person.objects.get(pk=person))})
        shown = request.POST.get("pin") or _badge_in(request)
        return JsonResponse(_arrive(key, door, shown) if shown else {})
    except RefusedError as refusal:
        return JsonResponse({"problem": str(refusal)})


def _badge_in(request: HttpRequest) -> str:
    frames = request.FILES.getlist("frame")
    jpeg = frames[0].read(MAX_FRAME_BYTES + 1) if frames else b""
    try:
        text = read_qr(Frame(jpeg).level(grey=True))
    except UnusableImageError:
        return ""
    return text if text.startswith(badges.TOKEN_PREFIX) else ""


def _arrive(key: Key, door: Door, shown: str) -> dict[str, Any]:
    now = timezone.now()
    if not (served := self_service.served(_meetings(key), now)):
        raise RefusedError(_("Nothing is open now."))
    if not (found := badges.holder(key, shown, list({each.gallery for each in served}))):
        raise RefusedError(_("That PIN or badge is not known here. Try again."))
    person, door = found[0], replace(door, source=found[1])
    theirs = [each for each in served if each.gallery.members_on(each.gallery.today()).filter(pk=person.pk).exists()]
    if not (allowed := [each for each in theirs if badges.may_skip_face(person, each.gallery)]):
        raise RefusedError(_("Please check in by looking at the camera. If it does not know you, ask the staff."))
    outcome = self_service.arrive(door, person.pk, now, allowed, {})
    return {"greeting": offers.greeting(outcome, door, person)}
