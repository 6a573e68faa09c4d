"""Photos of a hall: searched at full resolution, never stored, and applied only after a check by staff."""

from dataclasses import dataclass
from typing import IO

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.attendance import check_ins
from faceweb.attendance.likely_members import Offer, Offers
from faceweb.attendance.models import ATTENDED
from faceweb.attendance.portraits import portraits
from faceweb.core import wording
from faceweb.core.errors import RefusedError
from faceweb.core.names import folded
from faceweb.core.pages import numbers, refusals_shown
from faceweb.galleries.access import is_assisting
from faceweb.recognisers.model_pictures import data_url
from faceweb.recognisers.recogniser import Member, Recogniser, recogniser_for
from faceweb.schedule.access import meeting_for
from faceweb.schedule.models import Meeting
from recognition.finders.scanning import ScanningFinder
from recognition.images import UnusableImageError, read_photo
from recognition.portraits import thumbnail
from recognition.quality import MIN_WIDTH

MAX_PHOTOS = 10
MAX_FACES = 500  # in one photo


@dataclass(frozen=True, eq=False)
class Proposal:
    picture: str
    member: Member | None
    score: float
    offer: Offer | None = None  # for an unknown face that is like some members


def propose(recogniser: Recogniser, file: IO[bytes], meeting: Meeting, by: User) -> list[Proposal]:
    picture, finder = read_photo(file), recogniser.pipeline.finder
    faces = finder.find(picture, smallest=MIN_WIDTH) if isinstance(finder, ScanningFinder) else finder.find(picture)
    if len(faces) > MAX_FACES:
        raise UnusableImageError(
            _("It shows more than %(count)d faces. Photograph the room in parts.") % {"count": MAX_FACES}
        )
    proposals, offers = [], Offers(recogniser, meeting, by)
    for verdict in recogniser.identify(picture, faces):
        member = recogniser.member(verdict.person)
        offer = None if member else offers.in_photo(picture, verdict.face)
        upright = thumbnail(picture, verdict.face.box, verdict.face.quarter_turns)
        proposals.append(Proposal(data_url(upright), member, verdict.score, offer))
    return proposals


def room(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk, or_assistants=True)
    if "apply" in request.POST:
        return _apply(request, meeting)
    recogniser, files = recogniser_for(meeting.gallery), request.FILES.getlist("photos")
    proposals = []
    for number, file in enumerate(files):
        try:
            if number >= MAX_PHOTOS:
                raise UnusableImageError(_("Only %(count)d photos are searched at a time.") % {"count": MAX_PHOTOS})
            proposals += propose(recogniser, file, meeting, signed_in(request))
        except UnusableImageError as error:
            messages.error(
                request, _("%(file)s: %(problem)s") % {"file": file.name, "problem": wording.of_error(error)}
            )
    best = {each.member: each for each in sorted(proposals, key=lambda each: each.score) if each.member}
    enrolled = portraits([member.pk for member in best], signed_in(request))
    marks = {mark.person_id: mark for mark in meeting.marks.all()}
    members = sorted(best, key=lambda member: folded(member.name))
    # A face that is most like someone who was recognised is probably them again, in another of the photos.
    offered = [each for each in proposals if each.offer and each.offer.likely[0].member not in best]
    context = {
        "gallery": meeting.gallery,
        "meeting": meeting,
        "assisting": is_assisting(request, meeting.gallery),
        "searched": bool(files),
        "named": [(best[member], enrolled.get(member.pk), marks.get(member.pk)) for member in members],
        "offers": [each.offer for each in offered],
        "unknown": [each for each in proposals if not each.member and each not in offered],
    }
    return render(request, "attendance/room.html", context)


def _apply(request: HttpRequest, meeting: Meeting) -> HttpResponse:
    people = numbers(request.POST.getlist("person"))
    theirs = meeting.marks.filter(person__in=people).select_related("person")
    already = theirs.filter(status__in=ATTENDED).count()
    with refusals_shown(request):
        if not people:
            raise RefusedError(_("Nobody was ticked, so nobody was marked."))
        check_ins.seen_in_photo(meeting, people, signed_in(request))
        if added := theirs.filter(status__in=ATTENDED).count() - already:
            text = ngettext("%(count)d person is marked present.", "%(count)d people are marked present.", added)
            messages.success(request, text % {"count": added})
        else:
            messages.info(request, _("No mark changed."))
        for mark in theirs.exclude(status__in=ATTENDED):
            text = _("%(name)s is in the photo, but keeps the mark that staff gave: %(status)s.")
            messages.warning(request, text % {"name": mark.person, "status": mark.get_status_display()})
    return redirect(meeting)
