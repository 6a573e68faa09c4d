from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from faceweb.accounts.access import signed_in
from faceweb.devices.models import Key, Pairing
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for, is_assisting
from faceweb.galleries.models import Gallery, Membership
from faceweb.live.visitor import KIOSK_COOKIE
from faceweb.schedule import meetings
from faceweb.schedule.access import meeting_for
from faceweb.schedule.forms import GroupsForm

KIOSK_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; it is renewed whenever the page loads


def take_attendance(request: HttpRequest, slug: str) -> HttpResponse:
    """Go straight to the camera if it is plain which meeting is meant, and ask if not."""
    gallery, user = gallery_for(request, slug, or_assistants=True), signed_in(request)
    found, form = meetings.candidates(gallery), GroupsForm(gallery, request.POST if "new" in request.POST else None)
    if form.is_valid():
        return redirect("camera", meetings.start_unplanned(gallery, user, form.cleaned_data["groups"]).pk)
    if request.method == "POST" and not form.is_bound:
        if found.evident:
            return redirect("camera", found.evident.pk)
        if not found and not gallery.groups.exists():
            return redirect("camera", meetings.start_unplanned(gallery, user).pk)
        return redirect("take_attendance", slug)
    return render(
        request,
        "live/choose_meeting.html",
        {"gallery": gallery, "found": found, "form": form, "assisting": is_assisting(request, gallery)},
    )


def camera(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk, or_assistants=True)
    if not meeting.takes_staff_camera:
        return redirect(meeting)
    return render(request, "live/camera.html", {"gallery": meeting.gallery, "meeting": meeting})


def check_in(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    theirs = Gallery.objects.filter(pk__in=Membership.objects.filter(person__user=user).values("gallery"))
    gallery = get_object_or_404(theirs, slug=slug, remote_check_in=True)
    if not policy.member_checking_in(user, gallery):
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
    place = key.room or key.gallery
    assert place
    upcoming = place.meetings.not_cancelled().filter(opens__gt=timezone.now()).order_by("opens").first()
    if upcoming:
        timezone.activate(upcoming.gallery.zone)
    return render(request, "live/kiosk_next.html", {"meeting": upcoming})
