"""Inviting people to consent and enrol at their own webcam."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core import mail
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.html import strip_tags

from faceweb.accounts.access import signed_in
from faceweb.accounts.forms import AccountForm
from faceweb.accounts.views import sign_in
from faceweb.core.addresses import absolute
from faceweb.core.pages import numbers
from faceweb.enrolment.models import Invitation
from faceweb.galleries import policy
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person


def invite(request: HttpRequest, slug: str) -> HttpResponse:
    gallery = gallery_for(request, slug)
    invitable = gallery.roster().filter(pk__in=policy.people_wholly_of(signed_in(request)))
    context = {"gallery": gallery, "home_link": absolute(request, "/")}
    if request.method != "POST":
        people = list(invitable.values_list("pk", "name", "email", "consent"))
        shared = gallery.roster().count() - len(people)
        return render(request, "enrolment/invite.html", context | {"people": people, "shared": shared})
    paths = Invitation.issue(gallery, list(invitable.filter(pk__in=numbers(request.POST.getlist("person")))))
    links = {person: absolute(request, path) for person, path in paths.items()}
    sent = _send(gallery, links) if settings.SENDS_EMAIL else set()
    unsent = {person: link for person, link in links.items() if person not in sent}
    return render(request, "enrolment/invited.html", context | {"sent": len(sent), "links": unsent.items()})


def _send(gallery: Gallery, links: dict[Person, str]) -> set[Person]:
    """Returns who was reached. The other links are shown to copy, so a mail server that is down loses nothing."""
    sent = set()
    subject = " ".join(f"Attendance at {gallery.name}".split())
    try:
        with mail.get_connection() as connection:
            for person, link in links.items():
                context = {"person": person, "gallery": gallery, "link": link}
                body = render_to_string("enrolment/invitation.txt", context)
                body += render_to_string("parts/link_advice.txt", context)
                if person.email and mail.send_mail(subject, body, None, [person.email], connection=connection):
                    sent.add(person)
    except OSError:
        pass
    return sent


def notice(request: HttpRequest) -> str:
    """The words that people read before they consent."""
    return " ".join(strip_tags(render_to_string("enrolment/notice.html", request=request)).split())


@login_not_required
@transaction.atomic
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = Invitation.valid(token)
    if found is None:
        return render(request, "enrolment/invitation_gone.html", status=404)
    person = found.person
    if person.user and person.user != request.user:  # A link must never take over an account.
        return redirect_to_login(request.path)
    form = AccountForm(request.POST if "accept" in request.POST else None, initial={"email": person.email})
    if "decline" in request.POST:
        person.record_consent(ConsentState.DECLINED, notice(request), person.user, Consent.How.SELF)
        found.delete()
        return render(request, "enrolment/declined.html")
    if "accept" not in request.POST or not (person.user or form.is_valid()):
        return render(request, "enrolment/invitation.html", {"person": person, "inviter": found.gallery, "form": form})
    if not person.user:
        person.user = form.save()
        person.save(update_fields=["user"])
        sign_in(request, person.user)
    person.record_consent(ConsentState.GIVEN, notice(request), person.user, Consent.How.SELF)
    found.delete()
    return redirect("enrol", person.pk)
