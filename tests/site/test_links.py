"""Links that are meant for other people's devices."""

import re

import pytest
from django.urls import reverse

from faceweb.core.addresses import Network
from faceweb.runtime.mail import send_queued

MACHINE_ONLY, INSTALL_FIRST = "on this machine only", "must first install"


@pytest.fixture
def lan(settings, monkeypatch):
    settings.LAN, settings.ALLOWED_HOSTS = True, ["localhost", "127.0.0.1", "[::1]", "10.0.0.5"]
    monkeypatch.setattr(Network, "address", "192.168.7.7")


def invite(client, person, host):
    address = reverse("invite", args=["physics"])
    options = {"headers": {"Host": host}, "secure": True}
    return client.get(address, **options).text, client.post(address, {"person": person.pk}, **options).text


@pytest.mark.parametrize(
    ("host", "shown"),
    [
        ("localhost:8000", "192.168.7.7:8000"),
        ("127.0.0.1", "192.168.7.7"),
        ("[::1]:8000", "192.168.7.7:8000"),
        ("10.0.0.5:8000", "10.0.0.5:8000"),
    ],
)
def test_on_a_network_invitations_give_its_address_and_the_certificate(lan, owner, ada, host, shown):
    before, after = invite(owner, ada, host)
    assert re.search(r'data-copy="https://([^/]+)/', after)[1] == shown
    for page in (before, after):
        assert (INSTALL_FIRST in page, MACHINE_ONLY in page) == (True, False)
        assert f"https://{shown}/certificate/" in page


def test_without_a_network_invitations_say_so(owner, ada):
    for page in invite(owner, ada, "localhost:8000"):
        assert (INSTALL_FIRST in page, MACHINE_ONLY in page) == (False, True)


def test_a_public_address_needs_no_advice(settings, owner, ada):
    settings.SITE_URL = "https://faces.example.org"
    before, after = invite(owner, ada, "localhost:8000")
    assert 'data-copy="https://faces.example.org/' in after
    assert (INSTALL_FIRST in before + after, MACHINE_ONLY in before + after) == (False, False)


def send_both_emails(owner, person):
    invite(owner, person, "localhost:8000")
    owner.post(reverse("password_reset"), {"email": owner.user.email}, headers={"Host": "localhost:8000"}, secure=True)
    send_queued()


def test_emails_give_the_networks_address_and_the_certificate(lan, settings, owner, ada, client, mailoutbox):
    settings.SENDS_EMAIL = True
    send_both_emails(owner, ada)
    assert len(mailoutbox) == 2
    for message in mailoutbox:
        own, certificate = re.findall(r"^https://192\.168\.7\.7:8000(/.*)$", message.body, re.MULTILINE)
        assert client.get(own, headers={"Host": "localhost"}).status_code in (200, 302)
        assert (certificate, "localhost" in message.subject + message.body) == ("/certificate/", False)


def test_emails_say_when_the_link_works_on_one_machine(settings, owner, ada, mailoutbox):
    settings.SENDS_EMAIL = True
    send_both_emails(owner, ada)
    assert ["only on the machine that runs FaceWeb" in message.body for message in mailoutbox] == [True, True]
