"""The page behind a personal link: agree or decline, and get an account either way."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from faceweb.accounts.access import signed_in
from faceweb.accounts.forms import AccountForm
from faceweb.accounts.views import sign_in
from faceweb.core.addresses import absolute
from faceweb.devices.languages import remember_language
from faceweb.enrolment import consent_wording, learning
from faceweb.enrolment.invitations import answering, sending
from faceweb.enrolment.models import Invitation
from faceweb.people.models import Person


@login_not_required
@transaction.atomic
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = answering.find(token)
    if found is None:
        return render(request, "enrolment/invitation_gone.html", status=404)
    if answering.why_paused(found):
        return _paused(request, found)
    person = found.person
    if person.user and not request.user.is_authenticated:  # A link must never take over an account.
        return redirect_to_login(request.path)
    if request.user.is_authenticated and not _could_be(request, person):
        return render(request, "enrolment/invitation_not_yours.html", {"person": person}, status=403)
    if person.user or not request.user.is_authenticated:  # Staff who only try a link out are not its reader.
        remember_language(request, person)
    if found.declined and not person.consents:
        return _after_declining(request, found, wants_account=request.method == "POST")
    if "accept" in request.POST:
        return _accept(request, found)
    if "decline" in request.POST:
        return _decline(request, found)
    return _page(request, "invitation", person)


def _could_be(request: HttpRequest, person: Person) -> bool:
    """An account belongs to one person, and a person to one account."""
    user = signed_in(request)
    return person.user == user if person.user else not Person.objects.filter(user=user).exists()


def _accept(request: HttpRequest, found: Invitation) -> HttpResponse:
    person, shown = found.person, consent_wording.shown(request)
    if person.erasure_requests.waiting().exists():
        messages.warning(request, _("You have asked to be erased. Take that request back first."))
        return redirect("my_record")
    if not _give_account(request, person):
        return _page(request, "invitation", person, with_errors=True)
    answering.agree(found, shown.notice)
    learning.answer(person, signed_in(request), allowed="learning" in request.POST, shown=shown)
    return redirect("enrol", person.pk)


def _decline(request: HttpRequest, found: Invitation) -> HttpResponse:
    person, shown = found.person, consent_wording.shown(request)
    if request.user.is_authenticated and not (person.user or "is_me" in request.POST):
        return _page(request, "invitation", person, with_errors=True)
    if person.photos.exists() and "delete_photos" not in request.POST:
        return _page(request, "invitation_decline", person, shown=shown)
    answering.decline(found, shown.notice)
    wants_account = request.user.is_authenticated or bool(request.POST.get("password1"))
    return _after_declining(request, found, wants_account=wants_account)


def _after_declining(request: HttpRequest, found: Invitation, *, wants_account: bool) -> HttpResponse:
    if not (wants_account and _give_account(request, found.person)):
        return _page(request, "declined", found.person, with_errors=wants_account)
    found.delete()
    messages.success(request, _("You have declined. No camera will name you, and staff will mark you by hand."))
    return redirect("my_record")


def _give_account(request: HttpRequest, person: Person) -> bool:
    """Returns whether the visitor is now signed in as this person."""
    if person.user:
        return True
    if request.user.is_authenticated:
        if "is_me" in request.POST:
            answering.attach(person, signed_in(request))
        return person.user is not None
    form = AccountForm(request.POST)
    if not form.is_valid():
        return False
    account = form.save()
    answering.attach(person, account)
    sign_in(request, account)
    return True


def _page(
    request: HttpRequest,
    name: str,
    person: Person,
    *,
    with_errors: bool = False,
    shown: consent_wording.Wording | None = None,
) -> HttpResponse:
    initial = {"username": request.POST.get("username", ""), "email": request.POST.get("email", person.email)}
    context = {
        "person": person,
        "galleries": ", ".join(sending.gallery_names([person.pk])[person.pk]),
        "form": AccountForm(request.POST if with_errors else None, initial=initial),
        "with_errors": with_errors,
        "shown": shown,
    }
    return render(request, f"enrolment/{name}.html", context)


def _paused(request: HttpRequest, found: Invitation) -> HttpResponse:
    """Whoever is reading may be the wrong person, so the page names nobody."""
    can_be_replaced = answering.can_be_replaced(found)
    if can_be_replaced and "replace" in request.POST:
        answering.replace(found, absolute(request, "/"))
        return render(request, "enrolment/invitation_paused.html", {"is_replaced": True})
    return render(request, "enrolment/invitation_paused.html", {"can_be_replaced": can_be_replaced}, status=403)
