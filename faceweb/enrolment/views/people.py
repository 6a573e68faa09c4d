"""One person's photos and consent."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from faceweb.accounts.access import administrator, signed_in
from faceweb.core.addresses import absolute
from faceweb.core.errors import RefusedError
from faceweb.core.pages import counted, numbers, posted, refusals_shown
from faceweb.enrolment import learning, photos
from faceweb.enrolment.approval import alerts, queue
from faceweb.enrolment.forms import ConsentForm
from faceweb.enrolment.invitations import answering
from faceweb.enrolment.views.approval import decide_ticked
from faceweb.galleries import policy
from faceweb.galleries.access import person_for
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person, Photo
from recognition.portraits import thumbnail


def _galleries(request: HttpRequest, person: Person) -> list[Gallery]:
    return list(policy.galleries_of(person, signed_in(request)))


def person(request: HttpRequest, pk: int) -> HttpResponse:
    person, form = person_for(request, pk), ConsentForm(posted(request))
    may_allow_learning = policy.may_allow_learning(signed_in(request), person)
    if not may_allow_learning:
        del form.fields["learning"]
    if form.is_valid():
        person.record_consent(ConsentState.GIVEN, form.cleaned_data["wording"], signed_in(request), Consent.How.STAFF)
        if form.cleaned_data.get("learning"):
            learning.answer(person, signed_in(request), allowed=True)
        return redirect("enrol", pk)
    galleries = _galleries(request, person)
    context = {
        "person": person,
        "form": form,
        "galleries": galleries,
        "gallery": galleries[0] if len(galleries) == 1 else None,
        "photos": person.photos.originals().light(),
        "may_allow_learning": may_allow_learning,
        "waiting": next(iter(queue.examine([person], signed_in(request))), None),
        "records": person.consent_records.select_related("by"),
        "is_wholly_theirs": policy.people_wholly_of(signed_in(request)).filter(pk=pk).exists(),
    }
    return render(request, "enrolment/person.html", context)


@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    person, user = person_for(request, pk, or_themselves=True), signed_in(request)
    themselves = person.user_id == user.pk
    state = ConsentState.WITHDRAWN if person.consents else ConsentState.DECLINED
    person.record_consent(state, "No face recognition.", user, Consent.How.SELF if themselves else Consent.How.STAFF)
    messages.success(request, "The face data is deleted. Marks are kept, and staff can mark by hand.")
    return redirect("my_record" if themselves else person)


@require_POST
def change_learning(request: HttpRequest, pk: int) -> HttpResponse:
    """Carry out the buttons of enrolment/learning.html."""
    person, user = person_for(request, pk, or_themselves=True), signed_in(request)
    with refusals_shown(request):
        if "allow" in request.POST:
            learning.answer(person, user, allowed=True)
            messages.success(request, "Learning is allowed.")
        elif "stop" in request.POST:
            learning.answer(person, user, allowed=False)
            messages.success(request, "Learning is stopped, and the learnt photos are deleted.")
        elif chosen := numbers(request.POST.getlist("photo")):
            person.photos.filter(pk__in=chosen).unlearn()
            messages.success(request, "The learnt photo is deleted.")
    return redirect("my_record" if person.user_id == user.pk else person)


@require_POST
def detach_account(request: HttpRequest, pk: int) -> HttpResponse:
    person = person_for(request, pk)
    answering.detach(person, administrator(request))
    messages.success(request, "No account opens this record now. Invite them to give them one.")
    return redirect(person)


@require_POST
def review_photos(request: HttpRequest, pk: int) -> HttpResponse:
    person = person_for(request, pk)
    chosen = person.photos.filter(pk__in=numbers(request.POST.getlist("photo")))
    if "approve" in request.POST or "reject" in request.POST:
        decide_ticked(request, person.photos.all())
    elif count := chosen.count():
        chosen.discard()
        messages.success(request, f"{counted(count, 'photo')} deleted.")
    else:
        messages.info(request, "That photo had already been deleted.")
    return redirect(person)


def photo(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Photo.objects.filter(person__in=policy.people_open_to(signed_in(request))), pk=pk)
    portrait = found.portrait
    return HttpResponse(thumbnail(portrait.picture, portrait.box), "image/jpeg")


def enrol(request: HttpRequest, pk: int) -> HttpResponse:
    """A member's own photos wait for staff to approve them, and the member is told nobody else's name."""
    person = person_for(request, pk, or_themselves=True)
    by_staff = policy.people_managed_by(signed_in(request)).filter(pk=pk).exists()
    galleries = _galleries(request, person)
    back = (galleries[0] if len(galleries) == 1 else person).get_absolute_url() if by_staff else reverse("my_record")
    context = {"person": person, "by_staff": by_staff, "back": back}
    if request.method != "POST":
        if not person.consents:
            messages.warning(request, "Consent must be recorded first.")
            return redirect(person if by_staff else "my_record")
        return render(request, "enrolment/enrol.html", context)
    try:
        files, confirmed = request.FILES.getlist("photos"), "confirmed" in request.POST
        outcome = photos.enrol(person, files, unless_like=galleries, confirmed=confirmed, approved=by_staff)
    except RefusedError as refusal:
        return render(request, "enrolment/outcome.html", context | {"refusal": refusal})
    if outcome.added and not by_staff:
        alerts.note_new_photos(person, absolute(request, reverse("waiting_photos")))
    if outcome.added and not outcome.problems:
        saved = f"{counted(len(outcome.added), 'photo')} saved"
        messages.success(request, f"{saved} for {person.name}." if by_staff else f"{saved}. Staff will approve them.")
        return HttpResponse(status=201, headers={"Location": back})
    return render(request, "enrolment/outcome.html", context | {"outcome": outcome})
