"""Single sign-on, against npm's oidc-provider."""

import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urljoin

import pytest
import requests
from django.db import connection
from django.test import Client
from playwright.sync_api import expect

from faceweb.accounts.models import AuditEntry, Role, User
from faceweb.privacy.erasure import erase
from faceweb.runtime.checks import check_single_sign_on
from faceweb.sso.models import Link
from faceweb.staff.models import StaffInvitation
from tests.conftest import PASSWORD, account, add_person, on_the_test_database

PROVIDER = Path(__file__).parents[1] / "provider"
SECRET = "$a-secret-for-tests"


@pytest.fixture(scope="module")
def issuer():
    if not shutil.which("node") or not (PROVIDER / "node_modules").is_dir():
        pytest.skip("Install Node.js, and run `npm ci` in tests/provider.")
    with subprocess.Popen(["node", PROVIDER / "provider.js", SECRET], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line.strip() for line in process.stdout if line.startswith("http"))
        finally:
            process.terminate()


@pytest.fixture
def sso(settings, issuer, transactional_db):
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = issuer, "faceweb", SECRET
    return settings


def way_back(client, subject, email, verified="true", destination=""):
    """Signs in at the provider, and returns the address to which it sends the browser."""
    with requests.Session() as browser:
        form = browser.get(client.get("/sso/", {"next": destination})["Location"])
        fields = {"subject": subject, "email": email, "verified": verified}
        resume = browser.post(form.url, fields, allow_redirects=False).headers["Location"]
        return browser.get(urljoin(form.url, resume), allow_redirects=False).headers["Location"]


def visitor():
    return Client(headers={"host": "localhost"})


def arrive(subject, email, verified="true", destination=""):
    client = visitor()
    client.answer = client.get(way_back(client, subject, email, verified, destination))
    return client


def who(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def test_signing_in_with_a_browser(issuer, owner, browse):
    names = {"ISSUER": issuer, "CLIENT_ID": "faceweb", "CLIENT_SECRET": SECRET, "NAME": "Campus ID"}
    with on_the_test_database(**{f"FACEWEB_OIDC_{name}": value for name, value in names.items()}) as site:
        site.serve("--no-worker")
        page = browse()
        page.goto(f"{site.url}/galleries/physics/groups/?a=1&b=2")
        page.get_by_role("link", name="Continue with Campus ID").click()
        page.get_by_label("Subject").fill("s-1")
        page.get_by_label("Email").fill("Owner@Example.org")
        page.get_by_role("button", name="Allow").click()
        expect(page).to_have_url(f"{site.url}/galleries/physics/groups/?a=1&b=2")
        expect(page.locator(".bar summary", has_text="owner")).to_be_visible()
    assert list(Link.objects.values_list("user", "issuer", "subject")) == [(owner.user.pk, issuer, "s-1")]
    assert SECRET not in site.log.read_text()
    connection.close()  # Within Playwright's event loop, Django opened a second one.


def test_after_the_first_time_only_the_subject_counts(sso, owner, administrator):
    assert who(arrive("s-1", "owner@example.org")) == owner.user
    assert who(arrive("s-1", "administrator@example.org")) == owner.user
    assert who(arrive("s-2", "owner@example.org")) is None  # The address was given to a newcomer.
    form = {"username": "owner", "email": "owner@example.org", "role": "staff", "is_active": "on", "disconnect": "on"}
    page = f"/admin/accounts/user/{owner.user.pk}/change/"
    assert "Disconnect single sign-on" in administrator.get(page).text
    administrator.post(page, form)
    assert who(arrive("s-2", "owner@example.org")) == owner.user
    assert AuditEntry.objects.filter(action="sign-on").count() == 3


def test_another_issuers_subject_is_somebody_else(sso, owner):
    Link.objects.create(user=owner.user, issuer="https://old.example.org", subject="s-1")
    assert who(arrive("s-1", "stranger@example.org")) is None


@pytest.mark.parametrize(
    ("verified", "trusted", "matches"),
    [("false", False, False), ('"false"', True, False), ("", False, False), ("", True, True), ("false", True, False)],
)
def test_an_address_must_be_verified(sso, owner, verified, trusted, matches):
    sso.OIDC_TRUST_EMAIL = trusted
    assert who(arrive("s-1", "owner@example.org", verified)) == (owner.user if matches else None)


def test_whoever_matches_nothing_can_connect_with_their_password(sso, owner):
    client = arrive("s-1", "other@example.org", verified="", destination="/history/")
    assert "did not confirm your email" in client.get(client.answer["Location"]).text
    client.post("/sso/connect/", {"connect": ""})
    client.post("/sign-in/", {"username": "owner", "password": PASSWORD})
    assert "other@example.org" in client.get("/sso/connect/").text
    assert not Link.objects.exists()
    assert client.post("/sso/connect/", {"connect": ""})["Location"] == "/history/"
    assert who(arrive("s-1", "other@example.org", verified="")) == owner.user


def test_a_members_account_and_the_class_list_must_agree(sso, member, ada):
    assert who(arrive("s-1", "countess@example.org")) is None  # She typed that herself.
    assert who(arrive("s-2", "ada@example.org")) is None  # Staff typed that.
    User.objects.update(email="ADA@example.org")
    assert who(arrive("s-2", "ada@example.org")) == member.user


def test_someone_on_a_class_list_gets_a_members_account_which_erasure_removes(sso, gallery, administrator):
    ada = add_person(gallery, "Ada Lovelace", email="ada@example.org")
    squatter = account("ada", Role.MEMBER)
    administrator.post("/staff/", {"email": "ada@example.org", "role": "administrator"})
    client = arrive("s-1", "ada@example.org")
    user = who(client)
    assert user != squatter
    assert (user.person, user.role, user.person.consent) == (ada, Role.MEMBER, "not asked")
    assert not user.has_usable_password()
    assert "Ada Lovelace" in client.get("/", follow=True).text
    assert "no password here" in client.get("/password/").text
    erase(ada, None)
    assert not Link.objects.exists()
    assert who(arrive("s-1", "ada@example.org")) is None


def test_a_stranger_or_a_shared_address_gets_no_account(sso, ada, gallery):
    add_person(gallery, "Her sister", email="ada@example.org")
    assert who(arrive("s-1", "ada@example.org")) is None
    assert who(arrive("s-2", "stranger@example.org")) is None
    assert who(arrive("s-3", "")) is None
    assert not User.objects.exists()


def test_an_inactive_account_stays_shut(sso, owner, outsider):
    arrive("s-1", "owner@example.org")
    User.objects.update(is_active=False)
    for client in (arrive("s-1", "owner@example.org"), arrive("s-2", "outsider@example.org")):
        assert who(client) is None
        assert "switched off" in client.get(client.answer["Location"]).text
    assert Link.objects.count() == 1


def test_an_account_that_someone_else_may_have_made_takes_no_role_without_its_password(sso, member, administrator):
    User.objects.filter(username="countess").update(email="ada@example.org")
    administrator.post("/staff/", {"email": "ada@example.org", "role": "administrator"})
    client, link = arrive("s-1", "ada@example.org"), StaffInvitation.objects.get().get_absolute_url()
    client.post(link, {"accept": "", "password": "a guess"})
    assert who(client).role == Role.MEMBER
    client.post(link, {"accept": "", "password": PASSWORD})
    assert (who(client).role, Link.objects.count()) == (Role.ADMINISTRATOR, 0)


@pytest.mark.parametrize("destination", ["https://example.org/", "//example.org", "javascript:alert(1)"])
def test_next_stays_on_the_site(sso, owner, destination):
    assert arrive("s-1", "owner@example.org", destination=destination).answer["Location"] == "/"


def test_the_way_back_works_once_and_only_in_the_browser_that_left(sso, owner):
    client, other = visitor(), visitor()
    address = way_back(client, "s-1", "owner@example.org")
    assert "another browser" in other.get(address, follow=True).text
    client.get(address)
    assert (who(client), who(other)) == (owner.user, None)
    assert client.get(address, follow=True).status_code == 200
    assert "cancelled" in other.get(way_back(other, "", ""), follow=True).text


def test_wrong_settings_and_a_provider_that_is_down_are_explained(sso, owner, caplog):
    sso.OIDC_CLIENT_SECRET = "a-mistyped-secret"
    assert who(arrive("s-1", "owner@example.org")) is None
    assert "refused FACEWEB_OIDC_CLIENT_ID or" in caplog.text
    sso.OIDC_ISSUER += "/"
    assert "not working just now" in visitor().get("/sso/", follow=True).text
    assert "final slash" in caplog.text
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        sso.OIDC_ISSUER = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "not working just now" in visitor().get("/sso/", follow=True).text
        assert visitor().post("/sign-in/", {"username": "owner", "password": PASSWORD}).status_code == 302
    assert "No provider answers" in caplog.text
    assert "mistyped" not in caplog.text


def test_it_is_off_until_it_is_configured(client, transactional_db):
    assert check_single_sign_on() == []
    assert "Continue with" not in client.get("/sign-in/").text
    assert {client.get(path)["Location"] for path in ("/sso/", "/sso/callback/")} == {"/sign-in/"}


@pytest.mark.parametrize(
    ("address", "client_id", "complaint"),
    [
        ("https://id.example.org", "", "also needs FACEWEB_OIDC_CLIENT_ID."),
        ("http://id.example.org", "faceweb", "https://"),
        ("https://[", "faceweb", "https://"),
        (SECRET, "faceweb", "https://"),
        ("https://id.example.org/.well-known/openid-configuration", "faceweb", "must end before"),
    ],
)
def test_a_wrong_setting_is_explained(settings, address, client_id, complaint):
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = address, client_id, SECRET
    [error] = check_single_sign_on()
    assert complaint in error.msg
    assert SECRET not in error.msg
