"""Kiosks, sockets, consent and emails in the right language.

Each sentence is looked up in the catalogues, so a translator may reword it.
"""

import html
import io
import json
import re
import zipfile

import numpy as np
import pytest
from django.core import mail
from django.test import Client
from django.utils import translation
from django.utils.html import strip_tags

from faceweb.core import wording
from faceweb.core.languages import ENGLISH
from faceweb.devices.models import Key, Room
from recognition.challenge import Failure
from recognition.guide import Hint
from recognition.images import UnusableImageError, read_photo, to_jpeg
from recognition.methods import METHODS
from recognition.quality import Flaw
from tests.conftest import on_the_test_database, signed_in, trained
from tests.faces import scene
from tests.served import Camera, eventually
from tests.site.test_cameras import greeted, meeting_in
from tests.site.test_languages import asking
from tests.site.test_without_a_face import declining, pin_of

GREETING = "Hello, %(name)s. You are checked in."
NOT_A_JPEG = "The frame is not a JPEG."


def said(sentence, language, **values):
    translated = wording.translated(sentence, language)
    assert translated != sentence
    return translated % values


def kiosk_in(language, place):
    """A tablet whose browser is Spanish."""
    client = Client(headers=asking("es"))
    client.cookies["faceweb_kiosk"] = Key.issue(place, "Door", "kiosk", None)
    Key.objects.update(chosen_language=language)
    return client


def test_every_code_of_the_library_has_words():
    assert set(wording.HINTS) == {*Flaw, *Hint, *Failure} - {Failure.GAVE_UP}  # They have gone by then.
    assert set(wording.METHOD_SUMMARIES) == set(METHODS)
    assert len({flaw.cause for flaw in Flaw}) == len(Flaw)


def test_the_librarys_error_stays_english_and_the_site_translates_it_also_once_stored():
    with translation.override("de"):
        with pytest.raises(UnusableImageError, match=r"^The picture is only 4 by 8 pixels\.$") as raised:
            read_photo(io.BytesIO(to_jpeg(np.zeros((8, 4, 3), np.uint8))))
        german = said("The picture is only %(width)s by %(height)s pixels.", "de", width=4, height=8)
        assert wording.of_error(raised.value) == wording.of_stored_error(str(raised.value)) == german
        assert wording.of_stored_error("100% unknown") == "100% unknown"


def test_a_kiosk_speaks_its_own_language_whatever_its_browser_says(gallery):
    meeting_in(gallery, -5)
    kiosk, pin = kiosk_in("de", gallery), pin_of(declining(gallery, "Grace"))
    assert said("PIN or badge", "de") in kiosk.get("/kiosk/").text
    assert '"Look at the camera to check in":' in kiosk.get("/words/de/").text
    waiting = json.loads(kiosk.get("/kiosk/worker.js").text.partition("\n")[0].removeprefix("const WAITING = ")[:-1])
    assert said("Waiting for the server. This kiosk will start by itself.", "de") in waiting
    problem = kiosk.post("/kiosk/pin/", {"pin": "0"}).json()["problem"]
    assert problem == said("That PIN or badge is not known here. Try again.", "de")
    assert kiosk.post("/kiosk/pin/", {"pin": pin}).json()["greeting"]["text"] == said(GREETING, "de", name="Grace")


def test_only_its_own_staff_choose_a_kiosks_language_and_its_page_then_reloads(gallery, owner, outsider, settings):
    settings.SITE_LANGUAGE = "fr"
    kiosk = kiosk_in("", gallery)
    assert '<html lang="fr">' in kiosk.get("/kiosk/").text
    address = f"/devices/{Key.objects.get().pk}/language/"
    assert address in owner.get("/galleries/physics/devices/").text
    assert outsider.post(address, {"language": "de"}).status_code == 404
    owner.post(address, {"language": "xx"})
    assert "HX-Refresh" not in kiosk.get("/kiosk/next/?language=fr")
    owner.post(address, {"language": "de"})
    assert kiosk.get("/kiosk/next/?language=fr")["HX-Refresh"] == "true"
    assert '<html lang="de">' in kiosk.get("/kiosk/").text


def test_only_an_administrator_chooses_the_language_of_a_rooms_kiosk(owner, administrator):
    kiosk_in("", Room.objects.create(name="Hall"))
    address = f"/devices/{Key.objects.get().pk}/language/"
    assert owner.post(address, {"language": "de"}).status_code == 404
    assert address in administrator.post(address, {"language": "de"}, follow=True).text
    assert Key.objects.get().language == "de"


def test_sockets_speak_their_pages_language_and_english_to_programs(gallery, ada, owner):
    meeting_in(trained(gallery), -5)
    program = {"Authorization": f"Bearer {Key.issue(gallery, 'Program', 'identify', None)}"}
    tablet = {"Cookie": f"faceweb_kiosk={Key.issue(gallery, 'Door', 'kiosk', None)}"}
    with on_the_test_database(FACEWEB_LANGUAGE="fr") as site:
        site.serve("--no-worker")

        def camera(path, headers):
            return Camera(f"ws://localhost:{site.port}/ws/v1/{path}/", headers)

        def error_for(path, headers):
            with camera(path, headers) as opened:
                return opened.show(b"no picture")["error"]

        assert error_for("try", asking("es")) == said(NOT_A_JPEG, "es")
        assert error_for("galleries/physics", asking("it", Cookie=owner.cookie)) == said(NOT_A_JPEG, "fr")
        assert error_for("galleries/physics", program) == NOT_A_JPEG
        with camera(f"people/{ada.pk}/enrol", asking("de", Cookie=owner.cookie)) as enrolling:
            assert enrolling.show(scene())["hint"] == said("Step in front of the camera", "de")
        with camera("kiosk", asking("es", **tablet)) as kiosk:
            assert kiosk.show(b"no picture")["error"] == said(NOT_A_JPEG, "fr")
            Key.objects.filter(scope="kiosk").update(chosen_language="de")
            eventually(lambda: kiosk.show(b"no picture")["error"] == said(NOT_A_JPEG, "de"))
            assert greeted(kiosk)["text"] == said(GREETING, "de", name="Ada Lovelace")


def test_a_consent_record_and_its_export_keep_the_words_that_were_shown(gallery):
    def text_of(page):
        return " ".join(html.unescape(strip_tags(page.text)).split())

    grace = declining(gallery, "Grace")
    client = signed_in(grace.user)
    english, german = (client.get("/me/", headers=asking(language)) for language in (ENGLISH, "de"))
    hidden = dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', german.text))
    client.post("/me/", {"consent": "", **hidden}, headers=asking(ENGLISH))
    kept = grace.consent_records.first().wording
    assert kept in text_of(german)
    assert kept not in text_of(english)
    download = client.get(f"/people/{grace.pk}/record.zip", headers=asking("fr"))
    record = json.loads(zipfile.ZipFile(io.BytesIO(download.content)).read("record.json"))
    assert (record["consent"][0]["wording"], record["account"]["last_language"]) == (kept, ENGLISH)


def test_a_password_reset_is_written_in_the_accounts_language(owner, client, settings):
    settings.SENDS_EMAIL = True
    owner.get("/", headers=asking("de"))
    client.post("/password/reset/", {"email": owner.user.email}, headers=asking("es"))
    assert mail.outbox[0].subject == said("Reset your FaceWeb password", "de")
