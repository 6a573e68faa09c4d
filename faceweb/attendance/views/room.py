"""Photos of a hall: searched at full resolution, never stored, and applied only after a check by staff."""

from dataclasses import dataclass
from typing import IO

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in
from faceweb.attendance import marking
from faceweb.attendance.access import meeting_for
from faceweb.attendance.models import Meeting, Source, Status
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers
from faceweb.people.models import Photo
from faceweb.recognisers.model_pictures import data_url
from faceweb.recognisers.recogniser import Member, Recogniser, recogniser_for
from recognition.finders.scanning import ScanningFinder
from recognition.images import UnusableImageError, read_photo
from recognition.portraits import thumbnail
from recognition.quality import LEAST_WIDTH

MOST_PHOTOS = 10
MOST_FACES = 500  # in one photo


@dataclass(frozen=True)
class Proposal:
    picture: str
    member: Member | None
    score: float


def propose(recogniser: Recogniser, file: IO[bytes]) -> list[Proposal]:
    picture, finder = read_photo(file), recogniser.pipeline.finder
    faces = finder.find(picture, smallest=LEAST_WIDTH) if isinstance(finder, ScanningFinder) else finder.find(picture)
    if len(faces) > MOST_FACES:
        raise UnusableImageError(f"It shows more than {MOST_FACES} faces. Photograph the room in parts.")
    return [
        Proposal(data_url(thumbnail(picture, verdict.face.box)), recogniser.member(verdict.person), verdict.score)
        for verdict in recogniser.identify(picture, faces)
    ]


def room(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk)
    if "apply" in request.POST:
        return _apply(request, meeting)
    recogniser, files = recogniser_for(meeting.gallery), request.FILES.getlist("photos")
    proposals = []
    for number, file in enumerate(files):
        try:
            if number >= MOST_PHOTOS:
                raise UnusableImageError(f"Only {MOST_PHOTOS} photos are searched at a time.")
            proposals += propose(recogniser, file)
        except UnusableImageError as error:
            messages.error(request, f"{file.name}: {error}")
    best = {each.member: each for each in sorted(proposals, key=lambda each: each.score) if each.member}
    enrolled = dict(Photo.objects.filter(person__in=[m.pk for m in best], approved=True).values_list("person", "pk"))
    context = {
        "gallery": meeting.gallery,
        "meeting": meeting,
        "searched": bool(files),
        "named": [(best[member], enrolled.get(member.pk)) for member in sorted(best, key=lambda member: member.name)],
        "unknown": [each for each in proposals if not each.member],
    }
    return render(request, "attendance/room.html", context)


def _apply(request: HttpRequest, meeting: Meeting) -> HttpResponse:
    """A photo fills gaps. It changes no mark that a camera or staff already made."""
    decided = meeting.marks.exclude(source=Source.CLOSE).values("person")
    people = meeting.expected().filter(pk__in=numbers(request.POST.getlist("person"))).exclude(pk__in=decided)
    try:
        ids = list(people.values_list("pk", flat=True))
        changed = marking.set_marks(meeting, ids, Status.PRESENT, signed_in(request), source=Source.PHOTO)
        messages.success(request, f"{changed} marked present.")
    except RefusedError as refusal:
        messages.error(request, str(refusal))
    return redirect(meeting)
