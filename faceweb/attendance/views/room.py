"""Photos of a hall: searched at full resolution, never stored, and applied only after a check by staff."""

from dataclasses import dataclass
from typing import IO

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.attendance import check_ins
from faceweb.attendance.likely_members import Offer, Offers
from faceweb.attendance.models import ATTENDED
from faceweb.core import wording
from faceweb.core.names import folded
from faceweb.core.pages import numbers, refusals_shown
from faceweb.galleries.access import is_assisting
from faceweb.people.models import Photo
from faceweb.recognisers.model_pictures import data_url
from faceweb.recognisers.recogniser import Member, Recogniser, recogniser_for
from faceweb.schedule.access import meeting_for
from faceweb.schedule.models import Meeting
from recognition.finders.scanning import ScanningFinder
from recognition.images import UnusableImageError, read_photo
from recognition.portraits import thumbnail
from recognition.quality import LEAST_WIDTH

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
    faces = finder.find(picture, smallest=LEAST_WIDTH) if isinstance(finder, ScanningFinder) else finder.find(picture)
    if len(faces) > MAX_FACES:
        raise UnusableImageError(f"It shows more than {MAX_FACES} faces. Photograph the room in parts.")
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
                raise UnusableImageError(f"Only {MAX_PHOTOS} photos are searched at a time.")
            proposals += propose(recogniser, file, meeting, signed_in(request))
        except UnusableImageError as error:
            messages.error(request, f"{file.name}: {wording.of_error(error)}")
    best = {each.member: each for each in sorted(proposals, key=lambda each: each.score) if each.member}
    enrolled = dict(Photo.objects.originals().filter(person__in=[m.pk for m in best]).values_list("person", "pk"))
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
        check_ins.seen_in_photo(meeting, people, signed_in(request))
        messages.success(request, f"{theirs.filter(status__in=ATTENDED).count() - already} marked present.")
        for mark in theirs.exclude(status__in=ATTENDED):
            messages.warning(request, f"{mark.person} is in the photo, but stays {mark.status}, as staff had decided.")
    return redirect(meeting)
