from django.core.files.uploadedfile import SimpleUploadedFile

from faceweb.people import namesakes
from faceweb.people.models import Consent, ConsentState, Person
from tests.conftest import add_person


def test_namesakes_are_told_apart_by_id_or_else_by_an_address_of_their_own():
    people = [
        Person(pk=1, name="Zoë Lee", code="17", email="zoe@example.org"),
        Person(pk=2, name="zoe lee", code="P-000000000a", email="lee@example.org"),
        Person(pk=3, name="Zoë Lee", code="P-000000000b", email="Zoe@example.org"),
        Person(pk=4, name="Zoë Lee", code="P-000000000c"),
        Person(pk=5, name="Ada Lovelace", code="1815"),
    ]
    by_id = {1: "17", 2: "P-000000000a", 3: "P-000000000b", 4: "P-000000000c"}
    assert namesakes.distinctions(people) == by_id
    assert namesakes.distinctions(people, with_emails=True) == by_id | {2: "lee@example.org"}
    assert namesakes.labels([*people[2:], people[4]]) == {
        3: "Zoë Lee (P-000000000b)",
        4: "Zoë Lee (P-000000000c)",
        5: "Ada Lovelace",
    }


def test_namesakes_without_ids_differ_on_every_page_that_offers_them(owner, gallery):
    one, other = (add_person(gallery, "Sam Lee") for _ in range(2))
    one.record_consent(ConsentState.GIVEN, "Agreed.", None, Consent.How.STAFF)
    for address in (f"/galleries/physics/people/?q={one.code}", "/invitations/", f"/people/{one.pk}/enrol/"):
        assert f"Sam Lee ({one.code})" in owner.get(address).text
    file = SimpleUploadedFile("list.csv", f"id,name\n{one.code},Sam Lee\n".encode())
    preview = owner.post("/galleries/physics/import/", {"file": file}).url
    page = owner.post(preview, {"line": 2, "replaces": "on", "update": ""}, follow=True)
    assert f"keep their marks: Sam Lee ({other.code})" in page.text
