"""Which language a page is in, and which one emails will be in."""

import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import translation

from faceweb.accounts.models import User
from faceweb.devices.kiosks import KIOSK_COOKIE
from faceweb.people.models import Person
from tests.conftest import PASSWORD, add_person
from tests.site.test_invitations import invite


def asking(language, **more):
    return {"Accept-Language": language, **more}


def language_of(reader):
    return type(reader).objects.get(pk=reader.pk).language


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("de-AT,en;q=0.5", "de"),
        ("it,es-419;q=0.8", "es"),
        ("en-US", "en-gb"),
        ("it", "fr"),
        ("de;q=0", "fr"),
        ("", "fr"),
    ],
)
def test_a_page_follows_the_browser_and_else_the_site(db, client, settings, header, expected):
    settings.SITE_LANGUAGE = "fr"
    assert f'<html lang="{expected}">' in client.get("/sign-in/", headers=asking(header)).text
    assert translation.get_language() == "en-gb"


def test_the_api_is_english_whatever_the_browser_and_the_site_say(db, client, settings):
    english = client.get("/api/v1/galleries/").json()
    settings.SITE_LANGUAGE = "fr"
    assert client.get("/api/v1/galleries/", headers=asking("de")).json() == english


def test_an_account_remembers_its_last_language_and_writes_only_a_change(owner, settings):
    settings.SITE_LANGUAGE = "fr"
    owner.get("/", headers=asking("it"))
    assert language_of(owner.user) == "fr"
    owner.get("/", headers=asking("de"))
    assert language_of(owner.user) == "de"
    with CaptureQueriesContext(connection) as queries:
        owner.get("/", headers=asking("de"))
    assert not [query for query in queries if query["sql"].startswith("UPDATE")]


def test_neither_a_kiosk_nor_a_page_that_refreshes_itself_changes_it(owner):
    owner.get("/", headers=asking("de", **{"HX-Request": "true"}))
    owner.cookies[KIOSK_COOKIE] = "any"
    owner.get("/", headers=asking("de"))
    assert language_of(owner.user) == "en-gb"


def test_a_person_follows_the_invitation_that_they_opened_and_then_their_account(gallery, owner):
    person = add_person(gallery, "Grace Hopper")
    (link,) = invite(owner, person)
    browser = Client()
    browser.get(link, headers=asking("es"))
    assert language_of(person) == "es"
    browser.post(link, {"accept": "", "username": "grace", "password1": PASSWORD, "password2": PASSWORD})
    assert language_of(person) == "es"
    browser.get("/me/", headers=asking("fr"))
    assert Person.objects.get(pk=person.pk).language == User.objects.get(username="grace").language == "fr"


def test_the_words_of_scripts_are_cached_but_pages_are_not(owner):
    words = owner.get("/words/de/")
    assert words["Cache-Control"] == "private, max-age=60"
    assert owner.get("/words/de/", headers={"If-None-Match": words["ETag"]}).status_code == 304
    assert owner.get("/words/fr/")["ETag"] != words["ETag"]
    assert "no-store" in owner.get("/")["Cache-Control"]


def test_a_page_shows_even_if_its_language_cannot_be_saved(owner):
    def full_disk(execute, sql, *arguments):
        if sql.startswith("UPDATE"):
            raise OperationalError("database or disk is full")
        return execute(sql, *arguments)

    with connection.execute_wrapper(full_disk):
        assert owner.get("/", headers=asking("de")).status_code == 200
    assert language_of(owner.user) == "en-gb"
