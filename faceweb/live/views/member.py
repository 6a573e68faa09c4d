"""Checking in on one's own phone: by the code on the screen, or remotely."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.access import signed_in
from faceweb.attendance import badges, codes, self_service
from faceweb.attendance.models import Source
from faceweb.attendance.self_service import Door, Outcome
from faceweb.core.errors import RefusedError
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery, Membership
from faceweb.live import browsers, offers
from faceweb.people.models import Person
from faceweb.runtime.throttle import throttled
from faceweb.schedule.models import EARLIEST_CAMERA, Meeting

GUESSES_PER_ACCOUNT = {timedelta(minutes=1): 6, timedelta(hours=1): 30}
STALE_CODE = gettext_lazy("That code has changed. Scan or type the one that is on the screen now.")


def remote(request: HttpRequest, slug: str) -> HttpResponse:
    user = signed_in(request)
    theirs = Gallery.objects.filter(pk__in=Membership.objects.filter(person__user=user).values("gallery"))
    gallery = get_object_or_404(theirs, slug=slug, remote_check_in=True)
    if not (member := policy.member_checking_in(user, gallery)):
        messages.warning(request, _("Only a current member who has consented can check in."))
        return redirect("my_record")
    if not badges.can_be_recognised(member, gallery):
        messages.warning(request, _("The camera cannot recognise you yet. Use the code on the screen, or your PIN."))
        return redirect("my_record")
    context = {"place": gallery, "socket": f"/ws/v1/galleries/{slug}/check-in/"}
    return browsers.remember(request, render(request, "live/check_in.html", context))


@login_not_required
def scan(request: HttpRequest, pk: int, code: str) -> HttpResponse:
    """Where the QR leads. The code is checked before any sign-in, and a wrong one leaves an earlier scan as it is."""
    meeting = Meeting.objects.filter(pk=pk).first()
    if meeting and codes.is_valid(meeting, code, codes.SCANNED_LENGTH):
        codes.note_scan(request.session, meeting)
    if not codes.latest_scan(request.session, pk):
        return render(request, "live/stale_code.html", {"problem": STALE_CODE}, status=410)
    return redirect("check_in_by_code", pk)


def type_code(request: HttpRequest) -> HttpResponse:
    user, problem = signed_in(request), ""
    if typed := request.POST.get("code"):
        now, theirs = timezone.now(), Membership.objects.filter(person__user=user).values("gallery")
        near = Meeting.objects.filter(gallery__in=theirs, opens__lte=now + EARLIEST_CAMERA).not_over(now)
        matching = (each for each in near if codes.is_valid(each, typed, codes.TYPED_LENGTH))
        try:
            if meeting := throttled(f"account {user.pk}", GUESSES_PER_ACCOUNT, lambda: next(matching, None)):
                codes.note_scan(request.session, meeting)
                return redirect("check_in_by_code", meeting.pk)
            problem = _("That code has changed, or is not for one of your galleries. Type the one on the screen now.")
        except RefusedError as refusal:
            problem = str(refusal)
    return render(request, "live/type_code.html", {"problem": problem})


def by_code(request: HttpRequest, pk: int) -> HttpResponse:
    user, scanned = signed_in(request), codes.latest_scan(request.session, pk)
    if not scanned:
        return render(request, "live/stale_code.html", {"problem": STALE_CODE}, status=410)
    meeting = get_object_or_404(Meeting.objects.select_related("gallery"), pk=pk)
    member = policy.member_of(user, meeting.gallery, meeting.day)
    if not member or not meeting.takes_staff_camera:
        not_a_member = _("You are signed in as %(user)s, who is not a member here.") % {"user": user}
        problem = _("This meeting is over.") if member else not_a_member
        return render(request, "live/stale_code.html", {"problem": problem, "is_final": True}, status=403)
    context = {
        "place": f"{meeting}, {meeting.gallery}",
        "socket": f"/ws/v1/meetings/{pk}/check-in/" if badges.can_be_recognised(member, meeting.gallery) else "",
        "by_code": True,
        "may_skip_face": badges.may_skip_face(member, meeting.gallery),
    }
    if request.method == "POST" and context["may_skip_face"]:
        door = Door(Source.CODE_ONLY, browser=browsers.identify(request.COOKIES), scan=scanned)
        outcome = _check_in_without_face(request.POST.get("choose", ""), door, member, meeting)
        context |= {"greeting": offers.greeting(outcome, door, member), "socket": ""}
    return browsers.remember(request, render(request, "live/check_in.html", context))


def _check_in_without_face(offer: str, door: Door, member: Person, meeting: Meeting) -> Outcome:
    """With no offer, or one that has lapsed, they arrive as if they had just scanned the code."""
    try:
        return offers.accept(offer, door, only_person=member.pk)[1]
    except RefusedError:
        return self_service.arrive(door, member.pk, timezone.now(), [meeting], {})
