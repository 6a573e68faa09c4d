"""The real `serve`, with the headers that a proxy passes on."""

import http.client
from urllib.parse import urlencode

import pytest
from django.conf import global_settings

from faceweb.accounts.models import Role
from tests.conftest import PASSWORD, account, on_the_test_database

TOKEN = "a" * 32


@pytest.fixture
def proxied(transactional_db, settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS  # as `serve` has them
    account("lecturer", Role.STAFF)
    with on_the_test_database(FACEWEB_URL="https://faces.example.org", EMAIL_URL="consolemail://") as site:
        yield site.serve("--no-worker")


def post(site, path, fields, *headers):
    body = urlencode(fields | {"csrfmiddlewaretoken": TOKEN}).encode()
    link = http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)
    link.putrequest("POST", path, skip_host=True)
    usual = {
        "Host": "faces.example.org",
        "Origin": "https://faces.example.org",
        "X-Forwarded-Proto": "https",
        "Cookie": f"csrftoken={TOKEN}",
        "Content-Type": "application/x-www-form-urlencoded",
        "Content-Length": len(body),
    }
    for name, value in (*usual.items(), *headers):
        link.putheader(name, value)
    link.endheaders(body)
    return link.getresponse().status


def sign_in(site, password, *forwarded_for):
    headers = [("X-Forwarded-For", line) for line in forwarded_for]
    return post(site, "/sign-in/", {"username": "lecturer", "password": password}, *headers)


def test_the_sign_in_lock_goes_by_the_address_that_the_proxy_added(proxied):
    for attempt in range(5):
        sign_in(proxied, "a guess", f"198.51.100.{attempt}, 203.0.113.7")
    assert sign_in(proxied, PASSWORD, "198.51.100.99, 203.0.113.7") == 429
    assert sign_in(proxied, PASSWORD, "198.51.100.99", "203.0.113.7") == 429
    assert sign_in(proxied, PASSWORD, "203.0.113.7") == 429
    assert sign_in(proxied, PASSWORD, "203.0.113.7, 2001:db8::1") == 302


def test_what_is_no_address_counts_as_the_proxy_itself(proxied):
    for attempt in range(5):
        sign_in(proxied, "a guess", f"not an address \xe9 {attempt}")
    assert sign_in(proxied, PASSWORD) == 429


def test_a_client_cannot_change_the_link_in_a_reset_email(proxied):
    prefix = ("Daphne-Root-Path", "/elsewhere")
    assert post(proxied, "/password/reset/", {"email": "lecturer@example.org"}, prefix) == 302
    assert "\nhttps://faces.example.org/password/reset/" in proxied.log.read_text()
