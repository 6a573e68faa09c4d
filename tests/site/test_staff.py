import re
from datetime import date

import pytest
from django.test import Client
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, Role, User
from faceweb.galleries.models import Gallery
from faceweb.privacy.decisions import read_decisions, redo_decisions
from faceweb.privacy.erasure import erase
from faceweb.runtime import mail
from faceweb.runtime.models import Email
from faceweb.staff.models import StaffInvitation
from tests.conftest import PASSWORD, account, signed_in


@pytest.fixture
def optics(gallery):
    return Gallery.objects.create(name="Optics, advanced")


def invite(administrator, *lines, role="staff"):
    return administrator.post("/staff/", {"lines": "\r\n".join(lines), "usual_role": role}, follow=True).text


def links(text):
    return list(dict.fromkeys(re.findall(r"/staff/join/[\w.-]+/", text)))


def join(link, username):
    return Client().post(link, {"username": username, "password1": PASSWORD, "password2": PASSWORD})


def standing(username):
    user = User.objects.get(username=username)
    return (
        user.role,
        [each.slug for each in user.galleries.all()],
        [each.slug for each in user.assisted_galleries.all()],
    )


def test_one_submission_invites_everyone_with_their_roles_and_galleries(administrator, optics, mail_server):
    lines = ['A@example.org, physics, "Optics, advanced"', "", "b@example.org\tAssistant\tOptics, advanced\t"]
    page = invite(administrator, "refused@example.org", *lines, "c@example.org, administrator")
    assert "Invited: 4." in page
    mail.send_queued()
    assert "refused the address" in administrator.get("/staff/").text
    assert "Role: Assistant Galleries: Optics, advanced To" in " ".join(mail_server.received[1].get_content().split())
    for message in mail_server.received:
        assert join(links(message.get_content())[0], message["To"][0]).status_code == 302
    assert standing("a") == (Role.STAFF, ["optics-advanced", "physics"], [])
    assert standing("b") == (Role.MEMBER, [], ["optics-advanced"])
    assert standing("c") == (Role.ADMINISTRATOR, [], [])
    assert Client().post("/sign-in/", {"username": "a@example.org", "password": PASSWORD}).status_code == 302
    assert "Already joined: 3" in invite(administrator, *lines, "c@example.org, administrator")
    assert StaffInvitation.objects.get().email == "refused@example.org"
    assert not AuditEntry.objects.filter(detail__contains="@").exists()


def test_without_email_the_link_is_shown_and_works_once(administrator, gallery):
    form = {"email": "a@example.org", "role": "assistant", "galleries": gallery.pk}
    [link] = links(administrator.post("/staff/", form, follow=True).text)
    administrator.post(link, {"accept": ""})  # They only try it out.
    assert join(link, "administrator").status_code == 200
    assert (join(link, "a").status_code, join(link, "b").status_code) == (302, 404)
    assert standing("a") == (Role.MEMBER, [], ["physics"])
    assert not Email.objects.exists()


def test_a_wrong_list_names_each_wrong_line_and_invites_nobody(administrator, optics):
    Gallery.objects.filter(pk=optics.pk).update(archived=date(2020, 1, 1))
    lines = ["", "a@example.org, Physics", "Ada, Physics", "b@example.org, <b>Fysics", "c@example.org, assistant"]
    page = invite(administrator, *lines, "a@example.org, administrator", "d@example.org\tOptics, advanced")
    assert re.findall(r"Line (\d):", page) == list("34567")
    assert "a@example.org, Physics" in page
    assert "<b>" not in page
    assert "500 lines" in invite(administrator, *(f"{number}@example.org" for number in range(501)))
    assert not StaffInvitation.objects.exists()


def test_inviting_again_keeps_the_link_and_adds_galleries(administrator, optics, mail_server):
    [link] = links(invite(administrator, "a@example.org, Physics"))
    mail.send_queued()
    assert "Already invited: 1" in invite(administrator, "A@example.org, Physics")
    mail.send_queued()
    assert len(mail_server.received) == 1
    invite(administrator, "a@example.org\tOptics, advanced")
    administrator.post(f"/staff/invited/{StaffInvitation.objects.get().pk}/", {"resend": ""})
    mail.send_queued()
    assert [links(message.get_content()) for message in mail_server.received] == [[link], [link]]
    join(link, "a")
    assert standing("a") == (Role.STAFF, ["optics-advanced", "physics"], [])


def test_a_link_that_is_revoked_or_expired_stays_dead(administrator, mail_server):
    revoked, expired = links(invite(administrator, "a@example.org", "b@example.org"))
    first, second = StaffInvitation.objects.all()
    for _ in range(2):
        assert administrator.post(f"/staff/invited/{first.pk}/", {"revoke": ""}).status_code == 302
    assert Email.objects.get().to == "b@example.org"
    StaffInvitation.objects.update(expires=timezone.now())
    assert Client().get(expired).status_code == 404
    [renewed] = links(administrator.post(f"/staff/invited/{second.pk}/", {"resend": ""}, follow=True).text)
    forged = f"/staff/join/{StaffInvitation.objects.get().uuid.hex}.x/"
    assert [Client().get(link).status_code for link in (revoked, expired, forged, renewed)] == [404, 404, 404, 200]
    User.objects.update(is_superuser=False)
    assert Client().get(renewed).status_code == 404


def test_an_existing_account_gains_a_role_only_by_the_link_and_loses_nothing(administrator, owner, member, optics):
    lines = ["countess@example.org, Physics", "owner@example.org\tassistant\tOptics, advanced"]
    hers, his = links(invite(administrator, *lines))
    member.get(hers)
    assert standing("countess") == (Role.MEMBER, [], [])
    member.post(hers, {"accept": ""})
    owner.post(his, {"accept": ""})
    assert standing("countess") == (Role.STAFF, ["physics"], [])
    assert standing("owner") == (Role.STAFF, ["physics"], ["optics-advanced"])


def test_changing_an_account_takes_effect_at_once_and_is_audited(administrator, owner, gallery, optics):
    page, number = f"/staff/{owner.user.pk}/", owner.user.pk
    administrator.post(page, {"role": "staff", "galleries": optics.pk, "draws_on_site": "on", "is_active": "on"})
    assert owner.get("/galleries/physics/groups/").status_code == 404
    assert User.objects.get(pk=number).draws_on_site
    administrator.post(page, {"role": "assistant", "galleries": optics.pk, "draws_on_site": "on", "is_active": "on"})
    assert standing("owner") == (Role.MEMBER, [], ["optics-advanced"])
    administrator.post(page, {"role": "member", "galleries": optics.pk})
    assert [entry.detail.removeprefix(f"Account {number} ") for entry in AuditEntry.objects.order_by("pk")] == [
        f"now runs gallery {optics.pk}.",
        f"no longer runs gallery {gallery.pk}.",
        "may now add any of the site's people.",
        "is now assistant.",
        f"no longer runs gallery {optics.pk}.",
        f"now assists in gallery {optics.pk}.",
        "may no longer add any of the site's people.",
        "is now member.",
        "is now inactive.",
        f"no longer assists in gallery {optics.pk}.",
    ]


def test_an_archived_gallery_stays_with_its_staff(administrator, owner, gallery):
    Gallery.objects.update(archived=date(2020, 1, 1))
    assert re.search(
        rf'name="galleries" value="{gallery.pk}"[^>]*checked', administrator.get(f"/staff/{owner.user.pk}/").text
    )


def test_the_only_administrator_stays(administrator):
    page = f"/staff/{administrator.user.pk}/"
    for form in ({"role": "staff", "is_active": "on"}, {"role": "administrator"}):
        assert "only administrator" in administrator.post(page, form).text
    account("second", Role.ADMINISTRATOR)
    assert administrator.post(page, {"role": "staff", "is_active": "on"}, follow=True).status_code == 200
    assert standing("administrator")[0] == Role.STAFF


def test_only_administrators_manage_staff(administrator, owner, member, gallery):
    invite(administrator, "a@example.org")
    assistant = signed_in(account("assistant", Role.MEMBER))
    gallery.assistants.add(assistant.user)
    form = {"email": "b@example.org", "role": "administrator", "is_active": "on", "revoke": ""}
    for client in (owner, member, assistant):
        pages = ("/staff/", f"/staff/{client.user.pk}/", f"/staff/invited/{StaffInvitation.objects.get().pk}/")
        assert {client.post(page, form).status_code for page in pages} == {403}


def test_erasure_ends_an_invitation_and_keeps_an_assistants_account(administrator, gallery, member, ada, mail_server):
    gallery.assistants.add(member.user)
    invite(administrator, ada.email)
    assert (StaffInvitation.objects.count(), Email.objects.count()) == (1, 1)
    erase(ada, None)
    assert (StaffInvitation.objects.count(), Email.objects.count(), gallery.assistants.count()) == (0, 0, 1)


def test_a_restore_brings_back_no_link(administrator):
    (link,) = links(invite(administrator, "new@example.org"))
    redo_decisions(read_decisions())
    join(link, "new")
    assert not User.objects.filter(username="new").exists()
