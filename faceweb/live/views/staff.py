"""Staff's pages for taking attendance: the camera, and the code on the screen."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from faceweb.accounts.access import signed_in
from faceweb.attendance import codes
from faceweb.attendance.tallies import headcount
from faceweb.core.addresses import absolute
from faceweb.core.qr import qr_picture
from faceweb.galleries.access import gallery_for, is_assisting
from faceweb.schedule import meetings
from faceweb.schedule.access import meeting_for
from faceweb.schedule.forms import GroupsForm


def take_attendance(request: HttpRequest, slug: str) -> HttpResponse:
    """Go straight to the camera if it is clear which meeting is meant, and ask if not."""
    gallery, user = gallery_for(request, slug, or_assistants=True), signed_in(request)
    found, form = meetings.candidates(gallery), GroupsForm(gallery, request.POST if "new" in request.POST else None)
    if not found and not gallery.members_on(gallery.today()).exists():
        messages.info(request, _("This gallery has no members today, so there is no attendance to take."))
        return redirect("home") if is_assisting(request, gallery) else redirect("members", slug)
    if form.is_valid():
        return redirect("camera", meetings.start_unplanned(gallery, user, form.cleaned_data["groups"]).pk)
    if request.method == "POST" and not form.is_bound:
        if found.evident:
            return redirect("camera", found.evident.pk)
        if not found and not gallery.groups.exists():
            return redirect("camera", meetings.start_unplanned(gallery, user).pk)
        return redirect("take_attendance", slug)
    context = {"gallery": gallery, "found": found, "form": form, "assisting": is_assisting(request, gallery)}
    return render(request, "live/choose_meeting.html", context)


def camera(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk, or_assistants=True)
    if not meeting.takes_staff_camera:
        return redirect(meeting)
    return render(request, "live/camera.html", {"gallery": meeting.gallery, "meeting": meeting})


def projector(request: HttpRequest, pk: int) -> HttpResponse:
    """The whole hall sees this page, so it names nobody."""
    meeting = meeting_for(request, pk, or_assistants=True)
    code = codes.current(meeting) if meeting.takes_staff_camera else ""
    count = headcount(meeting)
    context = {
        "meeting": meeting,
        "typed": f"{code[:3]} {code[3 : codes.TYPED_LENGTH]}".strip(),
        "qr": code and qr_picture(absolute(request, reverse("scan", args=[pk, code]))),
        "address": absolute(request, reverse("type_code")),
        "here": count.here,
        "expected": count.expected,
    }
    return render(request, "live/projector.html", context)
