"""Approving the photos that members take, and telling both sides."""

import re
from datetime import timedelta

from django.db.models import F

from faceweb.accounts.models import Role
from faceweb.enrolment import photos
from faceweb.enrolment.approval import alerts
from faceweb.enrolment.models import PhotoAlert
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState
from faceweb.recognisers.models import model_in_use
from faceweb.runtime import mail
from tests import faces
from tests.conftest import account, add_person, signed_in, trained

WAITING = "/photos/waiting/"


def enrolling(gallery, name, face, shots=(6, 7)):
    """A member who has just sent photos of this face."""
    person = add_person(gallery, name, email=f"{name.lower()}@example.org", user=account(name, Role.MEMBER))
    person.record_consent(ConsentState.GIVEN, "Yes.", person.user, Consent.How.SELF)
    client = signed_in(person.user)
    client.post(f"/people/{person.pk}/enrol/", {"photos": [faces.photo(face, shot) for shot in shots]})
    client.person = person
    return client


def ticks(page):
    return re.findall(r'name="photo" value="([\d,]+)"[^>]* checked', page)


def received(server, name):
    mail.send_queued()
    return [message.get_content() for message in server.received if message["To"] == f"{name}@example.org"]


def test_one_form_approves_all_but_look_alikes_and_photos_that_came_later(owner, gallery, alan):
    trained(gallery)
    grace = enrolling(gallery, "Grace", 3)
    enrolling(gallery, "Mimic", 2)
    enrolling(gallery, "Twice", 5)
    enrolling(gallery, "Again", 5, shots=(8, 9))
    page = owner.get(WAITING).text
    assert "looks like that of Alan Turing" in page
    assert ["new photos of Twice" in page, "new photos of Again" in page] == [True, True]
    grace.post(f"/people/{grace.person.pk}/enrol/", {"photos": faces.photo(3, 8)})
    assert "2 photos approved." in owner.post(WAITING, {"photo": ticks(page), "approve": ""}, follow=True).text
    assert list(grace.person.photos.values_list("approved", flat=True)) == [True, True, False]
    assert model_in_use(trained(gallery)).people_count == 2


def test_a_look_alike_in_other_staffs_gallery_is_flagged_but_not_named(owner, outsider, gallery, alan):
    trained(gallery)
    mimic = enrolling(Gallery.objects.get(name="Chemistry"), "Mimic", 2)
    gallery.memberships.create(person=mimic.person)
    page = outsider.get(WAITING).text
    assert ("someone in another of their galleries" in page, "Alan" in page, ticks(page)) == (True, False, [])


def test_members_learn_what_was_decided_and_messages_are_true(owner, outsider, gallery, mail_server):
    grace = enrolling(gallery, "Grace", 3)
    good, bad = grace.person.photos.values_list("pk", flat=True)
    own_page = f"/people/{grace.person.pk}/photos/"
    assert "Nothing was ticked" in owner.post(own_page, {"approve": ""}, follow=True).text
    outsider.post(WAITING, {"photo": bad, "approve": ""})
    assert grace.post(WAITING, {"photo": bad, "approve": ""}).status_code == 403
    owner.post(own_page, {"photo": good, "approve": ""})
    assert "Staff approved 1 photo on" in grace.get("/me/").text
    page = owner.post(WAITING, {"photo": f"{good},{bad}", "reject": "", "reason": "Too <dark>"}, follow=True).text
    assert ["1 photo rejected" in page, "1 photo had already been approved" in page] == [True, True]
    assert grace.person.photos.get().pk == good
    assert "Too &lt;dark&gt;" in grace.get("/me/").text
    approval, rejection = received(mail_server, "grace")
    assert ["approved 1 of your photos" in approval, "Reason: Too <dark>" in rejection] == [True, True]


def test_staff_hear_of_waiting_photos_at_most_once_a_day(owner, outsider, administrator, gallery, mail_server):
    for number, name in enumerate(("Grace", "Edith", "Mary"), 3):
        enrolling(gallery, name, number, shots=[1])
    alerts.send_due()
    assert len(received(mail_server, "owner")) == 1
    for _ in range(2):
        PhotoAlert.objects.update(sent=F("sent") - timedelta(days=1))
        alerts.send_due()
    _, second = received(mail_server, "owner")
    assert ["photos of 3 people" in second, WAITING in second] == [True, True]
    assert received(mail_server, "outsider") + received(mail_server, "administrator") == []


def test_a_strangers_face_is_refused_from_a_member_and_not_ticked_if_it_waits_already(owner, gallery, member, ada):
    member.post(f"/people/{ada.pk}/enrol/", {"photos": faces.photo(7, 1), "confirmed": ""})
    assert not ada.photos.filter(approved=False).exists()
    photos.add_shots({ada: [photos.shoot(faces.photo(7, 1))]}, approved=False)
    page = owner.get(WAITING).text
    assert ("do not all show the same face" in page, ticks(page)) == (True, [])
