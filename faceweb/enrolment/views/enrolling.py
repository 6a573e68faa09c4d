"""The page on which someone's photos are taken or chosen, looked over and saved."""

from http import HTTPStatus

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from faceweb.accounts.access import signed_in
from faceweb.core import wording
from faceweb.core.addresses import absolute
from faceweb.core.errors import RefusedError
from faceweb.enrolment import photos
from faceweb.enrolment.approval import alerts
from faceweb.galleries import policy
from faceweb.galleries.access import person_for
from faceweb.people import namesakes
from recognition.images import UnusableImageError, read_photo, to_jpeg

MAX_PREVIEW_SIDE = 320


def enrol(request: HttpRequest, pk: int) -> HttpResponse:
    """A member's own photos wait for staff to approve them, and the member is told nobody else's name."""
    person, user = person_for(request, pk, or_themselves=True), signed_in(request)
    managed = policy.people_managed_by(user)
    by_staff = managed.filter(pk=pk).exists()
    galleries = list(policy.galleries_of(person, user))
    back = (galleries[0] if len(galleries) == 1 else person).get_absolute_url() if by_staff else reverse("my_record")
    name = namesakes.labels([person, *managed.filter(sort_name=person.sort_name)], with_emails=True)[pk]
    context = {"person": person, "name": name, "by_staff": by_staff, "back": back}
    if request.method != "POST":
        if not person.consents:
            messages.warning(request, _("Consent must be recorded first."))
            return redirect(person if by_staff else "my_record")
        return render(request, "enrolment/enrol.html", context)
    try:
        files, confirmed = request.FILES.getlist("photos"), "confirmed" in request.POST
        outcome = photos.enrol(person, files, unless_like=galleries, confirmed=confirmed, approved=by_staff)
    except RefusedError as refusal:
        return render(request, "enrolment/outcome.html", context | {"refusal": refusal})
    if outcome.added and not by_staff:
        alerts.note_new_photos(person, absolute(request, reverse("waiting_photos")))
    context["summary"] = summary = _summary(outcome, name, by_staff=by_staff)
    if outcome.added and not outcome.problems:
        messages.success(request, summary)
        return HttpResponse(status=HTTPStatus.CREATED, headers={"Location": back})
    return render(request, "enrolment/outcome.html", context | {"outcome": outcome})


def _summary(outcome: photos.Outcome, name: str, *, by_staff: bool) -> str:
    count = len(outcome.added)
    if not count:
        text = _("No photo was saved.")
    elif by_staff:
        text = ngettext("%(count)d photo saved for %(name)s.", "%(count)d photos saved for %(name)s.", count)
    else:
        text = ngettext(
            "%(count)d photo saved. It is used only if staff approve it.",
            "%(count)d photos saved. They are used only if staff approve them.",
            count,
        )
    sentences = [text % {"count": count, "name": name}]
    if outcome.repeated:
        sentences.append(photos.there_already(outcome.repeated))
    return " ".join(sentences)


@require_POST
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """A small JPEG of a file that the browser cannot show, such as HEIC or TIFF. Nothing is stored."""
    person = person_for(request, pk, or_themselves=True)
    if not person.consents:
        return _no_preview(str(photos.no_consent(person)), HTTPStatus.FORBIDDEN)
    files = request.FILES.getlist("photo")
    if len(files) != 1:
        return _no_preview(_("Send one photo."), HTTPStatus.BAD_REQUEST)
    try:
        picture = read_photo(files[0], colour=True)
        small = picture.scaled(min(MAX_PREVIEW_SIDE / max(picture.width, picture.height), 1))
    except UnusableImageError as error:
        return _no_preview(wording.of_error(error), HTTPStatus.UNPROCESSABLE_ENTITY)
    return HttpResponse(to_jpeg(small), "image/jpeg")


def _no_preview(problem: str, status: HTTPStatus) -> HttpResponse:
    return JsonResponse({"problem": problem}, status=status)
