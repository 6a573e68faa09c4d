import pytest
from django.test import Client

from faceweb.accounts.forms import AccountForm
from faceweb.accounts.models import Role, User
from tests.conftest import PASSWORD, account

OTHER_PASSWORD = "another long phrase"


def enter(name, password=PASSWORD):
    """The user name that is then signed in, or the answer's status."""
    client = Client()
    status = client.post("/sign-in/", {"username": name, "password": password}).status_code
    return User.objects.get(pk=client.session["_auth_user_id"]).username if status == 302 else status


@pytest.fixture
def namesake(owner):
    """Its user name is the owner's address."""
    return User.objects.create_user("owner@example.org", password=OTHER_PASSWORD)


def test_an_address_signs_in_whatever_its_case(owner):
    assert [enter(name) for name in ("owner", " Owner@EXAMPLE.org ", "nobody@example.org")] == ["owner", "owner", 200]
    User.objects.update(is_active=False)
    assert enter("owner@example.org") == 200


def test_wrong_passwords_count_across_spellings(owner):
    for name in ("owner", "owner@example.org", "OWNER@example.org", "owner", "Owner@example.org"):
        enter(name, "guess")
    assert (enter("owner"), enter("oWner@example.org")) == (429, 429)


def test_a_member_who_types_someone_elses_address_takes_nothing_from_them(owner, member):
    User.objects.update(email="owner@example.org")
    assert (enter("owner@example.org"), enter("countess")) == ("owner", "countess")


def test_an_address_that_two_have_equal_claim_to_lets_in_neither_and_locks_out_neither(owner, outsider):
    User.objects.update(email="office@example.org")
    assert [enter("office@example.org") for _ in range(6)] == [200] * 4 + [429] * 2
    assert (enter("owner"), enter("outsider")) == ("owner", "outsider")


def test_a_user_name_that_is_anothers_address_lets_each_into_their_own(namesake):
    for _ in range(6):
        assert enter("owner@example.org") == "owner"
    for _ in range(6):
        assert enter("owner@example.org", OTHER_PASSWORD) == "owner@example.org"
    assert enter("owner") == "owner"


def test_signing_in_to_such_a_namesake_does_not_buy_more_guesses(namesake):
    for _ in range(5):
        enter("owner@example.org", "guess")
        assert enter("owner@example.org", OTHER_PASSWORD) == "owner@example.org"
    assert (enter("owner@example.org"), enter("owner")) == (429, 429)


def test_no_new_account_can_be_such_a_namesake(transactional_db):
    account("first", Role.STAFF)
    User.objects.create_user("second@example.org")
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    assert list(AccountForm({"username": "First@example.org"} | passwords).errors) == ["username"]
    assert list(AccountForm({"username": "new", "email": "second@example.org"} | passwords).errors) == ["email"]
    assert AccountForm({"username": "new@example.org", "email": "new@example.org"} | passwords).is_valid()
