"""axe-core finds nothing serious on any page, light or dark."""

import re

import pytest
from django.conf import settings
from django.template.loader import render_to_string
from django.test import Client
from playwright.sync_api import expect

from faceweb.attendance import badges
from faceweb.devices.models import Key
from tests import faces
from tests.conftest import add_person, trained
from tests.running.audit import Audit
from tests.running.every_page import BusySite, is_page
from tests.running.steps import press
from tests.site.test_access import addresses  # noqa: F401
from tests.site.test_cameras import meeting_in
from tests.site.test_without_a_face import declining

# No address answers with these: the kiosk's service worker shows the first, and a command writes the second.
NOT_SERVED = {"live/kiosk_waiting.html", "recognisers/evaluation.html"}
PLANTED_FAULTS = """() => {
  const main = document.querySelector("main");
  main.insertAdjacentHTML("beforeend", "<input><p>Fine by day</p><pre>" + "wide ".repeat(20) + "</pre>");
  main.querySelector(":scope > p").style.color = "#222";
}"""

KEEP_GREETINGS = """() => {
  const later = setTimeout;
  window.setTimeout = (action, ms) => (ms >= 3000 ? 0 : later(action, ms));
}"""


def page_templates():
    [folder] = settings.TEMPLATES[0]["DIRS"]
    is_whole_page = re.compile(r"\{% extends|<!doctype").search
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*.html") if is_whole_page(path.read_text())}


def test_the_audit_finds_faults_also_those_of_one_scheme_or_width(server, browse, transactional_db):
    audit = Audit(browse(), server.url)
    audit.check_response(Client().get("/sign-in/"))
    assert audit.findings == []
    audit.page.evaluate(PLANTED_FAULTS)
    audit.check("Planted")
    assert [finding.split(": ")[:2] for finding in audit.findings] == [
        ["Planted (light, 1200 px)", "label"],
        ["Planted (dark, 1200 px)", "color-contrast"],
        ["Planted (dark, 390 px)", "too-wide"],
    ]


@pytest.mark.slow
def test_every_page(server, browse, addresses, gallery, alan, owner, member):  # noqa: F811
    audit, rendered = Audit(browse(service_workers="block"), server.url), set()
    for response in BusySite(gallery, alan, owner, member).pages(addresses):
        assert is_page(response), response.wsgi_request.path
        rendered |= {template.name for template in response.templates}
        audit.check_response(response)
    assert not audit.findings, "\n\n".join(audit.findings)
    assert page_templates() - rendered == NOT_SERVED


@pytest.mark.slow
def test_what_only_a_script_shows(server, browse, gallery, ada, owner):
    add_person(gallery, "Her twin", face=1)
    meeting = meeting_in(trained(gallery), -5)
    audit = Audit(page := browse([faces.scene(faces.head(1))]), server.url)
    audit.use_cookies_of(owner)

    page.goto(f"{server.url}/meetings/{meeting.pk}/camera/")
    press(page, "Ada Lovelace")
    expect(page.locator("#arrivals")).to_contain_text("Ada Lovelace")
    audit.check("An unknown face that was named")

    page.goto(server.url + gallery.get_absolute_url())
    page.get_by_text("What the model looks like").click()
    page.get_by_text("Menu", exact=True).click()
    audit.check("An open menu, and the model")

    page.goto(f"{server.url}{ada.get_absolute_url()}enrol/")
    page.set_input_files("#files", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": faces.photo(5).getvalue()})
    press(page, "Save photos")
    expect(page.locator("#outcome .notice").first).to_be_visible()
    audit.check("Someone else's photo at enrolment")

    page.goto(f"{server.url}/try/")
    page.get_by_label("See how it works").check()
    press(page, "Start the camera")
    expect(page.locator("#workings")).to_be_visible()
    audit.check("How it works")

    page.goto(f"{server.url}/api/v1/")
    page.locator(".opblock-post .opblock-summary-control").first.click()
    expect(page.locator(".responses-table")).to_be_visible()
    audit.check("An operation of the API")

    page.context.add_cookies(
        [{"name": "faceweb_kiosk", "value": Key.issue(gallery, "Door", "kiosk", None), "url": server.url}]
    )
    page.goto(f"{server.url}/kiosk/")
    page.evaluate(KEEP_GREETINGS)
    press(page, "PIN or badge")
    page.keyboard.type("0" * badges.PIN_DIGITS)
    expect(page.locator("#pin-problem")).to_contain_text("not known")
    audit.check("The keypad")
    page.keyboard.type(badges.issue(declining(gallery, "Grace"), None).pin)
    expect(page.locator("#greeting")).to_contain_text("Hello, Grace")
    audit.check("A greeting")
    expect(page.locator("#greeting")).to_be_visible()

    page.goto("about:blank")
    page.set_content(render_to_string("live/kiosk_waiting.html"))
    audit.check("A kiosk without its server")
    assert not audit.findings, "\n\n".join(audit.findings)
