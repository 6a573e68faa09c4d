"""One person's photos and consent."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from faceweb.accounts.access import administrator, signed_in
from faceweb.core.pages import numbers, posted, refusals_shown
from faceweb.enrolment import consent_wording, learning
from faceweb.enrolment.approval import queue
from faceweb.enrolment.forms import ConsentForm
from faceweb.enrolment.invitations import answering
from faceweb.enrolment.views.approval import decide_ticked
from faceweb.galleries import policy
from faceweb.galleries.access import person_for
from faceweb.people.models import REFUSALS, Consent, ConsentState, Person, Photo, PhotoQuerySet
from recognition.portraits import thumbnail

REFUSED = "No face recognition."  # one of `SITE_REMARKS`


def person(request: HttpRequest, pk: int) -> HttpResponse:
    person, form = person_for(request, pk), ConsentForm(posted(request))
    may_allow_learning = policy.may_allow_learning(signed_in(request), person)
    if not may_allow_learning:
        del form.fields["learning"]
    if form.is_valid():
        shown = consent_wording.shown(request)
        person.record_consent(ConsentState.GIVEN, form.cleaned_data["wording"], signed_in(request), Consent.How.STAFF)
        if form.cleaned_data.get("learning"):
            learning.answer(person, signed_in(request), allowed=True, shown=shown)
        return redirect("enrol", pk)
    galleries = list(policy.galleries_of(person, signed_in(request)))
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
    how = Consent.How.SELF if themselves else Consent.How.STAFF
    if person.consent in REFUSALS:
        messages.info(request, _("Consent was already declined or withdrawn, so nothing was changed."))
    elif person.consents:
        person.record_consent(ConsentState.WITHDRAWN, REFUSED, user, how)
        text = _("Consent is withdrawn, and any face data is deleted. Marks are kept, and staff can mark by hand.")
        messages.success(request, text)
    else:
        person.record_consent(ConsentState.DECLINED, REFUSED, user, how)
        messages.success(request, _("Face recognition is declined. Staff can mark attendance by hand."))
    return redirect("my_record" if themselves else person)


@require_POST
def change_learning(request: HttpRequest, pk: int) -> HttpResponse:
    """Carry out the buttons of enrolment/learning.html."""
    person, user = person_for(request, pk, or_themselves=True), signed_in(request)
    with refusals_shown(request):
        if "allow" in request.POST:
            _allow_learning(request, person)
        elif "stop" in request.POST:
            _stop_learning(request, person)
        else:
            chosen = _chosen(request, person.photos.only_learnt())
            count = chosen.count()
            chosen.unlearn()
            _report_deleted(request, count)
    return redirect("my_record" if person.user_id == user.pk else person)


def _allow_learning(request: HttpRequest, person: Person) -> None:
    if person.allows_learning:
        messages.info(request, _("Learning was already allowed."))
        return
    learning.answer(person, signed_in(request), allowed=True, shown=consent_wording.shown(request))
    messages.success(request, _("Learning is allowed."))


def _stop_learning(request: HttpRequest, person: Person) -> None:
    was_allowed, count = person.allows_learning, person.photos.only_learnt().count()
    learning.answer(person, signed_in(request), allowed=False)
    if count:
        text = ngettext(
            "Learning is stopped, and %(count)d learnt photo is deleted.",
            "Learning is stopped, and %(count)d learnt photos are deleted.",
            count,
        )
        messages.success(request, text % {"count": count})
    elif was_allowed:
        messages.success(request, _("Learning is stopped."))
    else:
        messages.info(request, _("Learning was already off."))


@require_POST
def detach_account(request: HttpRequest, pk: int) -> HttpResponse:
    person, user = person_for(request, pk), administrator(request)
    if person.user_id:
        answering.detach(person, user)
        messages.success(request, _("No account opens this record now. Invite them to give them one."))
    else:
        messages.info(request, _("This record has no account, so nothing was changed."))
    return redirect(person)


@require_POST
def review_photos(request: HttpRequest, pk: int) -> HttpResponse:
    person = person_for(request, pk)
    if "approve" in request.POST or "reject" in request.POST:
        decide_ticked(request, person.photos.all())
    else:
        chosen = _chosen(request, person.photos.all())
        count = chosen.count()
        chosen.discard()
        _report_deleted(request, count)
    return redirect(person)


def _chosen(request: HttpRequest, photos: PhotoQuerySet) -> PhotoQuerySet:
    return photos.filter(pk__in=numbers(request.POST.getlist("photo")))


def _report_deleted(request: HttpRequest, count: int) -> None:
    if count:
        text = ngettext("%(count)d photo deleted.", "%(count)d photos deleted.", count)
        messages.success(request, text % {"count": count})
    else:
        messages.info(request, _("That photo had already been deleted."))


def photo(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Photo.objects.filter(person__in=policy.people_open_to(signed_in(request))), pk=pk)
    portrait = found.portrait
    return HttpResponse(thumbnail(portrait.picture, portrait.box), "image/jpeg")
