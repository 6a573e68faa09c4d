from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in
from faceweb.attendance import meetings
from faceweb.attendance.access import meeting_for
from faceweb.devices.models import Key, Pairing
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.live.visitor import KIOSK_COOKIE
from faceweb.people.models import ConsentState

KIOSK_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; it is renewed whenever the page loads


@require_POST
def take_attendance(request: HttpRequest, slug: str) -> HttpResponse:
    return redirect("camera", meetings.open_now(gallery_for(request, slug)).pk)


def camera(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk)
    if meeting.phase != "open":
        return redirect(meeting)
    return render(request, "live/camera.html", {"gallery": meeting.gallery, "meeting": meeting})


def check_in(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = get_object_or_404(Gallery, slug=slug, remote_check_in=True, members__user=signed_in(request))
    if not gallery.members_on(gallery.today()).filter(user=signed_in(request), consent=ConsentState.GIVEN).exists():
        messages.warning(request, "Only a current member who has consented can check in.")
        return redirect("my_record")
    return render(request, "live/check_in.html", {"place": gallery})


def _kiosk_key(request: HttpRequest) -> Key | None:
    return Key.of_kiosk(request.COOKIES.get(KIOSK_COOKIE, ""))


def _remember(response: HttpResponse, secret: str) -> HttpResponse:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(KIOSK_COOKIE, secret, KIOSK_COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax")
    return response


@login_not_required
def kiosk(request: HttpRequest) -> HttpResponse:
    if key := _kiosk_key(request):
        auth.logout(request)  # No sign-in stays on a tablet at a door.
        return _remember(render(request, "live/kiosk.html", {"key": key}), request.COOKIES[KIOSK_COOKIE])
    if secret := "code" in request.POST and Pairing.redeem(request.POST["code"]):
        return _remember(redirect("kiosk"), secret)
    context = {"wrong_code": "code" in request.POST, "was_paired": KIOSK_COOKIE in request.COOKIES}
    return render(request, "live/pair.html", context)


@login_not_required
def kiosk_next(request: HttpRequest) -> HttpResponse:
    """When the next meeting opens. An offline kiosk also learns here that it was revoked."""
    key = _kiosk_key(request)
    if key is None:
        raise Http404
    timezone.activate(key.gallery.zone)
    upcoming = key.gallery.meetings.filter(cancelled=False, opens__gt=timezone.now()).order_by("opens").first()
    return render(request, "live/kiosk_next.html", {"meeting": upcoming})
