"""What a gallery may still do about someone who has left it."""

import io
from datetime import date

import pytest
from django.test import Client

from faceweb.devices.models import Key
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from tests import faces
from tests.site.records import see, slot

API = "/api/v1/galleries/physics/"


@pytest.fixture
def sighting(gallery, ada, outsider):
    """Ada was seen in Physics, left it long ago, and now takes Chemistry."""
    seen = see(slot(gallery).meetings.get(), ada, 0)
    gallery.memberships.update(until=date(2025, 6, 30))
    Gallery.objects.get(name="Chemistry").memberships.create(person=ada)
    return seen


@pytest.fixture
def program(gallery):
    return Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Program', 'write', None)}"})


def test_staff_and_keys_keep_only_their_own_past_marks(sighting, ada, owner, outsider, program):
    photo = ada.photos.first().pk
    closed = [
        *(f"/people/{ada.pk}/{page}" for page in ("", "enrol/", "withdraw/", "photos/", "record.zip")),
        *(f"/photos/{photo}.jpg", f"/sightings/{sighting.pk}.jpg"),
    ]
    sent = {"photo": photo, "photos": faces.photo(1, 9), "wording": "Yes"}
    for address in closed:
        assert {owner.get(address).status_code, owner.post(address, sent).status_code} <= {404, 405}, address
    owner.post("/admin/health/physics/", {"delete_photo": photo})
    owner.post(f"/admin/people/person/{ada.pk}/change/", {"name": "Changed", "delete_photo": photo})
    for address in (f"photos/{photo}/", "people/1815/", "people/1815/photos/"):
        assert {program.get(API + address).status_code, program.delete(API + address).status_code} <= {404, 405}
    refusal = {"state": "withdrawn", "wording": "No"}
    assert program.post(API + "people/1815/consent/", refusal, "application/json").status_code == 404
    assert list(Person.objects.values_list("name", "consent")) == [("Ada Lovelace", "given")]
    assert (ada.photos.count(), outsider.get(f"/photos/{photo}.jpg").status_code) == (5, 200)

    pages = ("people/?former", "reports/", f"reports/people/{ada.pk}/", "summary.csv", "marks.csv")
    for text in (owner.get(f"/galleries/physics/{page}").text for page in pages):
        assert ("Ada Lovelace" in text, "ada@example.org" in text, "Chemistry" in text) == (True, False, False)
    assert "Ada" not in owner.get("/galleries/physics/people/?former&q=example.org").text


def test_they_cannot_regain_the_rest_by_taking_the_person_back(gallery, sighting, ada, owner, program, administrator):
    roster = io.BytesIO(b"id,name\n1815,Ada Lovelace\n")
    roster.name = "roster.csv"
    owner.post(owner.post("/galleries/physics/import/", {"file": roster}).url)
    owner.post("/galleries/physics/people/", {"person": ada.pk, "take_back": ""})
    owner.post("/admin/galleries/membership/add/", {"gallery": gallery.pk, "person": ada.pk})
    period = f"/admin/galleries/membership/{gallery.memberships.get().pk}/change/"
    for until in ("", gallery.today().replace(day=1)):
        assert "An administrator can add them" in owner.post(period, {"since": "2020-01-01", "until": until}).text
    assert program.post(API + "people/", {"id": "1815", "name": ada.name}, "application/json").status_code == 409
    assert not gallery.roster().exists()
    administrator.post("/galleries/physics/people/", {"person": ada.pk, "take_back": ""})
    assert gallery.roster().get() == ada


def test_a_removal_by_mistake_can_be_undone_though_the_person_takes_another_course(gallery, ada, owner, outsider):
    memberships.join(Gallery.objects.get(name="Chemistry"), [ada.pk], None)
    owner.post("/galleries/physics/people/", {"person": ada.pk, "remove": ""})
    assert owner.get(f"/people/{ada.pk}/").status_code == 404
    owner.post("/galleries/physics/people/", {"person": ada.pk, "take_back": ""})
    assert list(gallery.memberships.values_list("since", "until")) == [(date(2020, 1, 1), None)]


def test_only_an_administrator_changes_a_shared_persons_details(ada, owner, outsider, administrator, program):
    def email_after(change, email):
        change(email)
        return Person.objects.get().email

    def by_key(email):
        program.patch(API + "people/1815/", {"email": email}, "application/json")

    def in_the_admin(client):
        form = {"name": ada.name, "code": ada.code, "memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
        return lambda email: client.post(f"/admin/people/person/{ada.pk}/change/", form | {"email": email})

    assert email_after(by_key, "a@example.org") == "a@example.org"
    assert email_after(in_the_admin(owner), "b@example.org") == "b@example.org"
    Gallery.objects.get(name="Chemistry").memberships.create(person=ada)
    assert email_after(by_key, "c@example.org") == "b@example.org"
    assert email_after(in_the_admin(owner), "d@example.org") == "b@example.org"
    assert email_after(in_the_admin(administrator), "e@example.org") == "e@example.org"
