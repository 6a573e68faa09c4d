"""Inviting, reminding and answering, and who may hold a link."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import F
from django.test import Client
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, Role, User, digest
from faceweb.enrolment.models import Invitation
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.privacy import erasure, erasure_requests
from faceweb.runtime import mail
from tests.conftest import PASSWORD, account, add_person, signed_in

PHYSICS, CHEMISTRY, EVERYWHERE = "/galleries/physics/invite/", "/galleries/chemistry/invite/", "/invitations/"
NEW_ACCOUNT = {"username": "grace", "password1": PASSWORD, "password2": PASSWORD}
AGREE, DECLINE = {"accept": ""}, {"decline": ""}


@pytest.fixture
def grace(gallery):
    return add_person(gallery, "Grace Hopper", email="grace@example.org")


def links_in(text):
    return list(dict.fromkeys(re.findall(r"/invitations/[\w-]{32}/", text)))


def invite(client, *people, page=PHYSICS, **button):
    """The links that the answer shows."""
    return links_in(client.post(page, {"person": [each.pk for each in people], **button}, follow=True).text)


def emailed(server):
    mail.send_queued()
    return [links_in(message.get_content())[0] for message in server.received]


def stages(client, page=PHYSICS):
    return {row.person.name: row.stage for row in client.get(page).context["rows"]}


def ticked(client, page):
    return re.findall(r'name="person" value="(\d+)"[^>]* checked', client.get(page).text)


def share(person):
    Gallery.objects.get(name="Chemistry").memberships.create(person=person)


def days_pass(days):
    Invitation.objects.update(created=F("created") - timedelta(days), expires=F("expires") - timedelta(days))


def fresh(person):
    return Person.objects.get(pk=person.pk)


def test_every_link_works_until_one_is_answered_or_they_are_revoked(owner, gallery, grace):
    late = add_person(gallery, "Latecomer")
    links = invite(owner, grace) + invite(owner, grace, late)
    assert [Client().get(link).status_code for link in links] == [200, 200, 200]
    Client().post(links[0], AGREE | NEW_ACCOUNT)
    assert [Client().get(link).status_code for link in links] == [404, 404, 200]
    invite(owner, late, revoke="")
    assert Client().get(links[2]).status_code == 404
    assert stages(owner) == {"Grace Hopper": "answered", "Latecomer": "not-asked"}


def test_one_form_invites_all_galleries_once_each_and_shows_what_failed(administrator, outsider, grace, mail_server):
    add_person(Gallery.objects.get(name="Chemistry"), "Bounce", email="refused@example.org")
    add_person(Gallery.objects.create(name="Old", archived=timezone.localdate()), "Gone", email="gone@example.org")
    share(grace)
    administrator.post(EVERYWHERE, {"person": ticked(administrator, EVERYWHERE)})
    assert mail_server.received == []
    assert "2 emails are still to be sent" in administrator.get(EVERYWHERE).text
    assert len(emailed(mail_server)) == 1
    assert re.findall(r"- (\w+)", mail_server.received[0].get_content()) == ["Chemistry", "Physics"]
    assert stages(administrator, EVERYWHERE) == {"Bounce": "failed", "Grace Hopper": "invited"}
    assert "refused the address (code 550)" in outsider.get(CHEMISTRY).text
    assert ticked(outsider, CHEMISTRY) == []
    invite(outsider, grace, page=CHEMISTRY)  # from a page that was open all along
    assert len(emailed(mail_server)) == 1


def test_reminders_go_once_a_day_to_those_who_have_not_answered(owner, gallery, grace, mail_server):
    invite(owner, grace, add_person(gallery, "Quick", email="quick@example.org"))
    first, quick = emailed(mail_server)
    Client().post(quick, DECLINE)
    assert "Remind them" not in owner.get(PHYSICS).text
    days_pass(2)
    assert "1 person has not answered" in owner.get(PHYSICS).text
    for _ in range(2):
        owner.post(PHYSICS, {"remind": ""})
    (reminder,) = emailed(mail_server)[2:]
    assert mail_server.received[2]["Subject"] == "Reminder: Attendance at Physics"
    assert [Client().get(link).status_code for link in (first, reminder)] == [200, 200]
    days_pass(8)
    assert stages(owner) == {"Grace Hopper": "expired", "Quick": "answered"}


def test_revoking_or_erasing_stops_an_email_that_has_not_gone(owner, gallery, grace, mail_server):
    other = add_person(gallery, "Other", email="other@example.org")
    invite(owner, grace, other)
    invite(owner, grace, revoke="")
    erasure.erase(other, None)
    assert emailed(mail_server) == []


def test_staff_invite_shared_people_by_email_alone(owner, outsider, administrator, gallery, grace, mail_server):
    people = [grace, add_person(gallery, "Bounce", email="refused@example.org"), add_person(gallery, "No address")]
    for person in people:
        share(person)
    assert invite(owner, *people) == []
    (link,) = emailed(mail_server)
    assert mail_server.received[0]["Reply-To"] is None
    assert invite(owner, *people, copy="") == []
    invite(outsider, grace, page=CHEMISTRY, revoke="")
    assert len(invite(administrator, *people, copy="")) == 3
    assert Client().post(link, AGREE | NEW_ACCOUNT).status_code == 302


def test_staff_invite_nobody_of_another_gallery(outsider, grace, mail_server):
    for page in (CHEMISTRY, EVERYWHERE):
        invite(outsider, grace, page=page)
    assert not Invitation.objects.exists()


def test_joining_another_gallery_pauses_only_the_link_that_staff_saw(owner, outsider, grace, mail_server):
    invite(owner, grace)
    (seen,) = invite(owner, grace, copy="")
    own_gallery = Gallery.objects.create(name="Optics")
    own_gallery.staff.add(owner.user)
    own_gallery.memberships.create(person=grace)
    assert Client().get(seen).status_code == 200
    share(grace)
    refused = Client().post(seen, AGREE | NEW_ACCOUNT)
    assert (refused.status_code, "Grace" in refused.text, fresh(grace).user) == (403, False, None)
    assert stages(owner) == {"Grace Hopper": "failed"}
    for _ in range(2):
        assert links_in(Client().post(seen, {"replace": ""}).text) == []
    assert [Client().get(link).status_code for link in emailed(mail_server)] == [200, 200]


@pytest.mark.parametrize("loss", ["gallery", "account", "member"])
def test_a_link_is_paused_when_whoever_saw_it_no_longer_has_the_person(owner, gallery, grace, loss):
    (link,) = invite(owner, grace)
    {"gallery": gallery.staff.clear, "account": owner.user.delete, "member": grace.memberships.all().delete}[loss]()
    assert Client().get(link).status_code == 403


def test_an_address_changed_before_sharing_needs_an_administrator(owner, outsider, administrator, grace, mail_server):
    invite(owner, grace)
    grace.email = "elsewhere@example.org"
    grace.save_details()
    invite(owner, grace)
    to_old, to_new = emailed(mail_server)
    assert [Client().get(link).status_code for link in (to_old, to_new)] == [403, 200]
    share(grace)
    assert Client().post(to_new, {"replace": ""}).status_code == 403
    days_pass(2)
    invite(owner, grace)
    owner.post(PHYSICS, {"remind": ""})
    invite(outsider, grace, page=CHEMISTRY)
    assert len(emailed(mail_server)) == 2
    assert "Check it before you send" in administrator.get(EVERYWHERE).text
    invite(administrator, grace)
    assert Client().get(emailed(mail_server)[2]).status_code == 200


def test_a_shared_persons_link_is_not_sent_to_the_address_of_their_staff(owner, outsider, gallery, mail_server):
    person = add_person(gallery, "Grace", email=owner.user.email.upper())
    share(person)
    invite(owner, person)
    assert emailed(mail_server) == []


def test_declining_makes_an_account_at_once_or_later(owner, gallery, grace):
    at_once, later = invite(owner, grace, add_person(gallery, "Later"))
    assert "Grace Hopper</h1>" in Client().post(at_once, DECLINE | NEW_ACCOUNT, follow=True).text
    assert "You have declined" in Client().post(later, DECLINE | NEW_ACCOUNT).text  # The username is taken.
    assert set(Person.objects.values_list("consent", flat=True)) == {"declined"}
    assert "Later</h1>" in Client().post(later, NEW_ACCOUNT | {"username": "later"}, follow=True).text
    assert not Invitation.objects.exists()


def test_declining_asks_before_it_deletes_photos(owner, ada):
    (link,) = invite(owner, ada)
    assert "has 5 photos of you" in Client().post(link, DECLINE).text
    assert (fresh(ada).consent, ada.photos.count()) == ("given", 5)
    Client().post(link, DECLINE | {"delete_photos": ""})
    assert (fresh(ada).consent, ada.photos.count()) == ("declined", 0)


def test_an_existing_account_accepts_after_signing_in_and_saying_so(owner, grace, client):
    (link,) = invite(owner, grace)
    user = account("hopper", Role.MEMBER)
    sign_in = re.search(r'href="([^"]+)">sign in instead', client.get(link).text)[1]
    assert client.post(sign_in, {"username": "hopper", "password": PASSWORD}).url == link
    client.post(link, AGREE | {"is_me": "on"})
    assert (fresh(grace).user, fresh(grace).consent) == (user, "given")


def test_staff_who_open_a_link_change_nothing_by_accident(owner, grace):
    (link,) = invite(owner, grace)
    for form in (AGREE, DECLINE, AGREE | NEW_ACCOUNT):
        assert "which is a staff account" in owner.post(link, form).text
    assert (fresh(grace).user, fresh(grace).consent, User.objects.count()) == (None, "not asked", 1)
    owner.post(link, AGREE | {"is_me": "on"})
    assert AuditEntry.objects.get().detail == f"Account {owner.user.pk} took the invitation of person {grace.pk}."


def test_a_link_never_moves_an_account_or_a_record(owner, member, ada, grace):
    adas, graces = invite(owner, ada, grace)
    stranger = signed_in(account("stranger", Role.MEMBER))
    for client, link in ((member, graces), (stranger, adas)):
        assert client.post(link, AGREE | {"is_me": "on"}).status_code == 403
    assert (fresh(ada).user, fresh(grace).user) == (member.user, None)
    erasure_requests.ask(ada, member.user)
    assert "Take that request back first" in member.post(adas, AGREE, follow=True).text


def test_only_an_administrator_detaches_the_wrong_account(owner, administrator, member, ada):
    assert owner.post(f"/people/{ada.pk}/detach/").status_code == 403
    assert "Ada" in member.get("/me/").text
    administrator.post(f"/people/{ada.pk}/detach/")
    assert "no record belongs to this account" in member.get("/me/").text


def test_links_from_before_the_upgrade_work_and_are_guarded(owner, outsider, gallery, grace):
    shared = add_person(gallery, "Shared")
    share(shared)
    (link,) = invite(owner, grace)
    Invitation.objects.all().delete()
    before = ("enrolment", "0003_draft_answers")
    executor = MigrationExecutor(connection)
    executor.migrate([before])
    old = executor.loader.project_state(before).apps.get_model("enrolment", "Invitation")
    for person, token in ((grace, link.split("/")[2]), (shared, "theirs")):
        expires = timezone.now() + timedelta(days=3)
        old.objects.create(person_id=person.pk, gallery_id=gallery.pk, digest=digest(token), expires=expires)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert [Client().get(each).status_code for each in (link, "/invitations/theirs/")] == [200, 200]
    assert set(stages(owner).values()) == {"invited"}
    share(grace)
    assert Client().get(link).status_code == 403
