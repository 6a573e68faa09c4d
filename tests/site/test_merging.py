import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from faceweb.accounts.models import AuditEntry, Role, User
from faceweb.backoffice.merging import merge
from faceweb.core.errors import RefusedError
from faceweb.devices.models import Key
from faceweb.people.models import Alias, Consent, ConsentState, Person, Photo
from faceweb.runtime.models import Email
from tests.conftest import account, add_person
from tests.site.test_suppression import import_zip


def address(*people):
    return "/admin/merge/?" + "&".join(f"person={person.pk}" for person in people)


def test_the_page_keeps_a_real_id_and_imports_find_the_retired_one(gallery, administrator, owner):
    by_hand = add_person(gallery, "Gracie Hopper", 3, [1])
    listed = add_person(gallery, "Grace Hopper", code="1906", email="grace@example.org")
    page = address(by_hand, listed)
    assert owner.get(page).status_code == owner.post(page).status_code == 403
    assert administrator.get(address(by_hand)).context["found"] == [listed]
    ticked = {"action": "merge_two", "_selected_action": [by_hand.pk, listed.pk]}
    shown = administrator.post("/admin/people/person/", ticked, follow=True)
    assert "cannot be undone" in shown.text
    defaults = {field.name: field.value() or "" for field in shown.context["form"]}
    assert "Choose one in each row" in administrator.post(page).text
    administrator.post(page, defaults)
    assert "no longer there" in administrator.post(page, defaults, follow=True).text

    one = Person.objects.get()
    assert (one.code, one.name, one.email, one.consent) == ("1906", "Grace Hopper", "grace@example.org", "given")
    assert AuditEntry.objects.get(action="merge").by == administrator.user
    assert Person.objects.once_called(Alias.Kind.ID, by_hand.code).get() == one
    import_zip(owner, {f"{by_hand.code}/a.jpg": (3, 2), "Hopper, Gracie/a.jpg": (3, 3)})
    assert Person.objects.get().photos.count() == 3

    program = Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Office', 'write', None)}"})
    people = "/api/v1/galleries/physics/people/"
    assert program.get(f"{people}{by_hand.code}/").json()["id"] == "1906"
    assert program.get(f"{people}nobody/").status_code == 404
    assert program.post(people, {"id": by_hand.code, "name": "Gracie"}, "application/json").status_code == 409


@pytest.mark.parametrize("order", [1, -1])
def test_a_refusal_by_either_stands(gallery, administrator, order):
    refusing = add_person(gallery, "G. Hopper")
    refusing.record_consent(ConsentState.DECLINED, "No.", None, Consent.How.SELF)
    pair = [add_person(gallery, "Grace", 3, [1]), refusing][::order]
    assert "the photos of both are deleted" in administrator.get(address(*pair)).text
    merge(*pair, administrator.user)
    one = Person.objects.get()
    assert (one.consent, Photo.objects.count()) == ("declined", 0)
    assert [record.state for record in one.consent_records.all()] == ["declined", "given", "declined"]


def test_accounts_warnings_and_closed_requests_end_with_the_one_person(gallery, administrator):
    kept, double = (add_person(gallery, name, user=account(name, Role.MEMBER)) for name in ("grace", "gracie"))
    for person, absences in ((kept, 3), (double, 3), (double, 4)):
        person.warnings.create(gallery=gallery, absences=absences, email=Email.objects.create(about=person.uuid))
    double.erasure_requests.create(state="taken back")
    administrator.post(address(kept, double), {"code": kept.pk, "name": kept.pk, "user": double.pk})
    one = Person.objects.get()
    assert (one.user.username, User.objects.filter(username="grace").exists()) == ("gracie", False)
    assert sorted(one.warnings.values_list("absences", "email__about")) == [(3, one.uuid), (4, one.uuid)]
    assert one.erasure_requests.count() == 1
    with pytest.raises(RefusedError, match="two different people"):
        merge(one, one, administrator.user)


def test_a_class_list_with_a_retired_id_makes_no_twin(administrator, gallery, ada, tmp_path):
    merge(ada, add_person(gallery, "A. King", code="77"), administrator.user)
    roster = tmp_path / "list.csv"
    roster.write_text("id,name\n77,A. King\n")
    call_command("import_people", roster, gallery="Physics")
    roster.write_text("id,name\n77,A. King\n1815,Ada Lovelace\n")
    with pytest.raises(CommandError, match="Line 2: This id was merged"):
        call_command("import_people", roster, gallery="Physics")
    assert list(Person.objects.values_list("code", "name")) == [("1815", "Ada Lovelace")]
