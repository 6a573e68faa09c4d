from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from faceweb.accounts.access import administrator, signed_in
from faceweb.accounts.models import AuditEntry, audit
from faceweb.attendance.badges import can_be_recognised
from faceweb.attendance.member_requests import MAX_WAITING
from faceweb.attendance.self_service import remote_openings
from faceweb.core.errors import RefusedError
from faceweb.core.pages import page_of
from faceweb.enrolment import consent_wording, learning
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.privacy import erasure, erasure_requests, own_data
from faceweb.privacy.models import ErasureRequest
from faceweb.reports import rates
from faceweb.reports.standing import standing
from faceweb.schedule.models import Meeting

PAGE_SIZE = 20
LATEST_SIGHTINGS = 10


def my_record(request: HttpRequest) -> HttpResponse:
    person = Person.objects.filter(user=signed_in(request)).first()
    if person is None:
        return render(request, "privacy/no_record.html")
    if "consent" in request.POST:
        return _agree(request, person)
    by_gallery, overall = rates.across(person, Gallery.objects.all())
    allowed = [gallery for gallery, _ in by_gallery if policy.member_checking_in(signed_in(request), gallery)]
    remote = [gallery for gallery in allowed if can_be_recognised(person, gallery)]
    marks = (
        person.marks.filter(meeting__in=Meeting.objects.not_cancelled())
        .select_related("meeting__gallery")
        .order_by("-meeting__starts")
    )
    context = {
        "person": person,
        "standings": [standing(person, gallery, tally) for gallery, tally in by_gallery],
        "overall": overall,
        "open_meetings": remote_openings(person, remote),
        "requests": person.member_requests.select_related("gallery", "meeting")[:MAX_WAITING],
        "photos": person.photos.filter(learnt=False).light(),
        "page": page_of(request, marks, PAGE_SIZE),
        "sightings": person.sightings.select_related("gallery", "camera")[:LATEST_SIGHTINGS],
        "records": person.consent_records.select_related("by"),
        "erasure_request": person.erasure_requests.last(),
    }
    return render(request, "privacy/my_record.html", context)


def _agree(request: HttpRequest, person: Person) -> HttpResponse:
    if person.erasure_requests.waiting().exists():
        messages.warning(request, _("You have asked to be erased. Take that request back first."))
        return redirect("my_record")
    shown = consent_wording.shown(request)
    person.record_consent(ConsentState.GIVEN, shown.notice, person.user, Consent.How.SELF)
    learning.answer(person, signed_in(request), allowed="learning" in request.POST, shown=shown)
    return redirect("enrol", person.pk)


def _own_or_any(request: HttpRequest, pk: int) -> Person:
    return get_object_or_404(policy.whole_records_open_to(signed_in(request)), pk=pk)


def download(request: HttpRequest, pk: int) -> HttpResponse:
    person = _own_or_any(request, pk)
    audit(signed_in(request), AuditEntry.Action.EXPORT, f"The record of person {pk} was downloaded.")
    headers = {"Content-Disposition": 'attachment; filename="faceweb-record.zip"'}
    return HttpResponse(own_data.archive(person), "application/zip", headers=headers)


def erase(request: HttpRequest, pk: int) -> HttpResponse:
    """Administrators erase others at once. For their own record they ask, as every member does."""
    user = signed_in(request)
    if request.method == "POST" and user.is_superuser and not Person.objects.filter(pk=pk).exists():
        messages.info(request, _("There is no such record. It may have been erased already."))
        return redirect("home")
    person = _own_or_any(request, pk)
    is_own = person.user_id == user.pk
    if request.method != "POST":
        return render(request, "privacy/erase_me.html" if is_own else "privacy/erase.html", {"person": person})
    if is_own:
        erasure_requests.ask(person, user)
        messages.success(request, _("Your face data is deleted."))
        return redirect("my_record")
    erasure.erase(person, user)
    messages.success(request, _("The record is erased."))
    return redirect("home")


@require_POST
def take_back(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    try:
        erasure_requests.take_back(get_object_or_404(Person, user=user), user)
    except RefusedError as refusal:
        messages.info(request, str(refusal))
    else:
        messages.success(request, _("Your request is taken back. To be recognised again, agree below and add photos."))
    return redirect("my_record")


def requests(request: HttpRequest) -> HttpResponse:
    administrator(request)
    waiting = ErasureRequest.objects.waiting().select_related("person")
    return render(request, "privacy/requests.html", {"page": page_of(request, waiting, PAGE_SIZE)})


@require_POST
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    user = administrator(request)
    try:
        if "erase" in request.POST:
            erasure_requests.grant(pk, user)
            messages.success(request, _("The record is erased."))
        else:
            erasure_requests.decline(pk, request.POST.get("reason", ""), user)
            messages.success(request, _("The request is declined. They see your reason on their record."))
    except RefusedError as refusal:
        messages.warning(request, str(refusal))
    return redirect("erasure_requests")
