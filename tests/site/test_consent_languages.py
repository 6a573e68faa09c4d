"""A consent record keeps the words that were shown, and each email is in its reader's language."""

import html
import re
from datetime import timedelta
from functools import partial

import pytest
from django.test import Client
from django.utils import translation
from django.utils.formats import date_format
from django.utils.timezone import localtime
from django.utils.translation import trans_real

from faceweb.accounts.models import User
from faceweb.enrolment.consent_wording import OWN_LEARNING, STAFF_LEARNING
from faceweb.enrolment.forms import DEFAULT_WORDING
from faceweb.enrolment.models import Invitation, SharingRequest
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.runtime.models import Email
from tests import faces
from tests.conftest import add_person
from tests.site.test_invitations import AGREE, DECLINE, NEW_ACCOUNT, PHYSICS, days_pass, invite

GERMAN, FRENCH = {"Accept-Language": "de"}, {"Accept-Language": "fr"}


@pytest.fixture(autouse=True)
def _marked_translations(monkeypatch):
    """Each sentence begins with its language, so that these tests do not depend on how it is translated."""

    def marked(language, text):
        return f"[{language}] {text}" if " " in text else text

    for language in ("de", "fr", "es"):
        monkeypatch.setattr(trans_real.translation(language), "gettext", partial(marked, language))


def carried_by(page):
    return {"wording_shown": html.unescape(re.search(r'name="wording_shown" value="([^"]+)"', page.text)[1])}


def test_an_answer_keeps_what_was_shown_though_language_and_periods_have_changed(owner, gallery, settings):
    grace = add_person(gallery, "Grace Hopper")
    (link,) = invite(owner, grace)
    page = Client().get(link, headers=GERMAN)
    settings.KEEP_THUMBNAILS = timedelta(days=99)
    Client().post(link, AGREE | NEW_ACCOUNT | carried_by(page) | {"learning": "on"}, headers=FRENCH)
    wording = grace.consent_records.get().wording
    assert wording.startswith("[de] If you agree")
    assert "99" not in wording
    assert wording in " ".join(html.unescape(re.sub(r"<[^>]+>", "", page.text)).split())
    assert grace.learning_consents.get().wording == f"[de] {OWN_LEARNING}"


def test_declining_keeps_the_words_of_the_first_page_and_so_does_agreeing_later(owner, member, ada):
    (link,) = invite(owner, ada)
    question = member.post(link, DECLINE | carried_by(member.get(link, headers=GERMAN)), headers=FRENCH)
    member.post(link, DECLINE | carried_by(question) | {"delete_photos": ""})
    member.post("/me/", {"consent": ""} | carried_by(member.get("/me/", headers=FRENCH)), headers=GERMAN)
    latest = [(record.state, record.wording[:4]) for record in ada.consent_records.all()[:2]]
    assert latest == [("given", "[fr]"), ("declined", "[de]")]


def test_words_that_the_site_did_not_sign_are_not_recorded(owner, gallery):
    grace = add_person(gallery, "Grace Hopper")
    (link,) = invite(owner, grace)
    response = Client(raise_request_exception=False).post(link, AGREE | NEW_ACCOUNT | {"wording_shown": "other:words"})
    assert response.status_code == 409
    assert not grace.consent_records.exists()
    assert not User.objects.filter(username="grace").exists()


def test_staff_get_the_default_wording_translated_and_their_own_as_written(owner, gallery):
    grace = add_person(gallery, "Grace Hopper")
    address = grace.get_absolute_url()
    page = owner.get(address, headers=GERMAN)
    assert f"[de] {DEFAULT_WORDING}</textarea>" in page.text
    owner.post(address, {"wording": "Form 12", "learning": "on"} | carried_by(page), headers=FRENCH)
    assert grace.learning_consents.get().wording == f"[de] {STAFF_LEARNING}"
    owner.post(f"{address}withdraw/", headers=FRENCH)
    assert [record.wording for record in grace.consent_records.all()] == ["No face recognition.", "Form 12"]
    page = owner.get(address, headers=GERMAN)
    assert ">Form 12<" in page.text
    assert ">[de] No face recognition.<" in page.text


def languages_of_emails():
    emails = list(Email.objects.order_by("pk"))
    Email.objects.all().delete()
    return {email.to.partition("@")[0]: email.subject[:4] for email in emails}


def test_invitations_are_in_the_chosen_language_or_else_each_persons_own(owner, gallery, mail_server):
    known = add_person(gallery, "Known", email="known@example.org", last_language="es")
    new = add_person(gallery, "New", email="new@example.org")
    owner.defaults["HTTP_ACCEPT_LANGUAGE"] = "fr"
    invite(owner, known, new, language="xx")
    assert languages_of_emails() == {}
    invite(owner, known, new)
    assert languages_of_emails() == {"known": "[es]", "new": "Atte"}
    invite(owner, known, new, language="de")
    with translation.override("de"):
        assert date_format(localtime(Invitation.objects.last().expires, gallery.zone)) in Email.objects.last().body
    assert languages_of_emails() == {"known": "[de]", "new": "[de]"}
    days_pass(2)
    owner.post(PHYSICS, {"remind": ""})
    assert languages_of_emails() == {"known": "[es]", "new": "[de]"}


def test_staff_who_try_a_link_out_do_not_set_its_readers_language(owner, gallery):
    (link,) = invite(owner, add_person(gallery, "Grace Hopper"))
    owner.get(link, headers=GERMAN)
    assert Person.objects.get().language == "en-gb"


def test_other_emails_follow_their_reader_and_not_whoever_caused_them(
    owner, outsider, administrator, member, ada, mail_server
):
    User.objects.filter(username__in=["owner", "outsider"]).update(last_language="es")
    member.post(f"/people/{ada.pk}/enrol/", {"photos": faces.photo(1, 6)}, headers=GERMAN)
    owner.post("/photos/waiting/", {"photo": ada.photos.last().pk, "approve": ""}, headers=FRENCH)
    asked = SharingRequest.objects.create(by=outsider.user, gallery=Gallery.objects.get(name="Chemistry"), person=ada)
    administrator.post("/sharing/", {"asker": outsider.user.pk, "last_seen": asked.pk, "approve": ""}, headers=FRENCH)
    assert languages_of_emails() == {"owner": "[es]", "ada": "[de]", "outsider": "[es]"}
