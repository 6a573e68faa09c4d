"""The cards of unknown faces, beside the camera and under the photo of the room."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.attendance import taps
from faceweb.attendance.likely_members import Likely, Offers
from faceweb.attendance.models import Tap
from faceweb.attendance.unknown_faces import UnknownFace
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers
from faceweb.enrolment import learning
from faceweb.galleries.access import is_assisting
from faceweb.galleries.namesakes import namesakes
from faceweb.people.models import Person
from faceweb.recognisers.recogniser import recogniser_for
from faceweb.schedule.access import meeting_for
from faceweb.schedule.models import Meeting


@require_POST
def offer(request: HttpRequest, pk: int) -> HttpResponse:
    """The card for a face that the camera's socket has sent, or nothing if there is nothing to ask."""
    meeting = meeting_for(request, pk, or_assistants=True)
    try:
        face = UnknownFace.read(request.POST.get("face", ""), pk)
    except RefusedError:
        return HttpResponse(status=400)
    found = Offers(recogniser_for(meeting.gallery), meeting, signed_in(request)).at_camera(face)
    if found is None or _needs_no_tap(request, found.likely[0]):
        return HttpResponse(status=204)
    details = namesakes(meeting.gallery.past_and_present(), signed_in(request))
    return render(request, "attendance/unknown_face.html", {"meeting": meeting, "offer": found, "namesakes": details})


def _needs_no_tap(request: HttpRequest, likeliest: Likely) -> bool:
    """Or staff would be asked again each time that someone who is marked looks up."""
    person = Person.objects.filter(pk=likeliest.member.pk).first()
    return person is None or (likeliest.is_here and bool(learning.obstacle(person, signed_in(request))))


@require_POST
def tap(request: HttpRequest, pk: int) -> HttpResponse:
    meeting = meeting_for(request, pk, or_assistants=True)
    try:
        face = UnknownFace.read(request.POST.get("face", ""), pk)
        chosen = max(numbers(request.POST.getlist("person")), default=0)
        tapped = taps.name_face(meeting, face, chosen, signed_in(request))
    except RefusedError as refusal:
        return _outcome(request, refusal=refusal)
    person = tapped.tap.check_in.person
    return _outcome(
        request,
        meeting=meeting,
        tap=tapped.tap,
        person=person,
        mark=meeting.marks.filter(person=person).first(),
        learnt=tapped.tap.photos.count(),
        why_not_learnt=tapped.why_not_learnt,
    )


@require_POST
def undo(request: HttpRequest, pk: int, tap: int) -> HttpResponse:
    meeting = meeting_for(request, pk, or_assistants=True)
    found = get_object_or_404(Tap, pk=tap, check_in__meeting=meeting)
    person = found.check_in.person
    news = [_("That was undone already.")] if found.undone else _undo(found, meeting, signed_in(request))
    if "HX-Request" in request.headers:
        return _outcome(request, undone=" ".join(news))
    messages.success(request, " ".join(news))
    return redirect(meeting) if is_assisting(request, meeting.gallery) else redirect("mark", pk, person.pk)


def _undo(tap: Tap, meeting: Meeting, by: User) -> list[str]:
    """Returns what came of it, in sentences."""
    person, had_photos = tap.check_in.person, tap.photos.exists()
    later = taps.undo(tap, by)
    if mark := meeting.marks.filter(person=person).first():
        news = [
            _("Undone. The mark of %(name)s is now: %(status)s.")
            % {"name": person, "status": mark.get_status_display()}
        ]
    else:
        news = [_("Undone. %(name)s is not marked.") % {"name": person}]
    if had_photos:
        news.append(_("The learnt photos are deleted."))
    if later:
        text = ngettext(
            "That name is also removed from %(count)d later entry in the history.",
            "That name is also removed from %(count)d later entries in the history.",
            later,
        )
        news.append(text % {"count": later})
    return news


def _outcome(request: HttpRequest, **context: object) -> HttpResponse:
    return trigger_client_event(render(request, "attendance/tap_outcome.html", context), "tapped")
