"""A message says what happened, also after a repeat or with nothing ticked, and counts agree from page to page."""

import io
import zipfile

from django.contrib.messages import get_messages

from faceweb.enrolment import archive
from faceweb.enrolment.models import Draft, SharingRequest
from faceweb.galleries.models import Gallery
from faceweb.runtime import mail
from tests import faces
from tests.conftest import add_person

PEOPLE, INVITE = "/galleries/physics/people/", "/galleries/physics/invite/"


def told(client, address, **form):
    response = client.post(address, form)
    client.cookies.pop("messages", None)
    return [f"{message.level_tag}: {message}" for message in get_messages(response.wsgi_request)]


def test_members_are_counted_only_if_they_really_leave_move_or_come_back(owner, gallery):
    one, two = (add_person(gallery, name).pk for name in ("One", "Two"))
    optics = Gallery.objects.create(name="Optics")
    optics.staff.add(owner.user)
    for button in ("remove", "take_back", "to"):
        assert told(owner, PEOPLE, **{button: optics.pk}) == ["error: Nobody was ticked, so nothing was done."]
    assert told(owner, PEOPLE, person=one, take_back="") == ["info: 1 person was already a member."]
    assert told(owner, PEOPLE, person=one, remove="")[0].startswith("success: 1 person removed.")
    assert told(owner, PEOPLE, person=one, remove="") == ["info: 1 person had already left."]
    moved = told(owner, PEOPLE, person=[one, two], to=optics.pk)
    assert moved == ["success: 1 person moved to Optics.", "info: 1 person had already left."]
    assert [person.pk for person in optics.roster()] == [two]
    assert told(owner, PEOPLE, person=[one, two], take_back="")[0].startswith("success: 2 people taken back")


def test_a_repeated_answer_changes_nothing_and_says_so(owner, administrator, gallery, alan):
    page, learnt = alan.get_absolute_url(), alan.photos.last()
    assert told(owner, f"{page}learning/", stop="") == ["info: Learning was already off."]
    assert told(owner, f"{page}learning/", allow="") == ["success: Learning is allowed."]
    assert told(owner, f"{page}learning/", allow="") == ["info: Learning was already allowed."]
    assert told(owner, f"{page}learning/", stop="") == ["success: Learning is stopped."]
    alan.photos.filter(pk=learnt.pk).update(learnt=True)
    assert told(owner, f"{page}learning/", photo=learnt.pk) == ["success: 1 photo deleted."]
    for address in (f"{page}learning/", f"{page}photos/"):
        assert told(owner, address, photo=learnt.pk) == ["info: That photo had already been deleted."]
    assert told(owner, f"{page}photos/", approve="") == ["warning: Nothing was ticked, so nothing was changed."]
    assert told(administrator, f"{page}detach/") == ["info: This record has no account, so nothing was changed."]
    assert told(owner, f"{page}withdraw/")[0].startswith("success: Consent is withdrawn")
    assert told(owner, f"{page}withdraw/")[0].startswith("info: Consent was already")
    assert [record.state for record in alan.consent_records.all()] == ["withdrawn", "given"]
    assert "deleted" not in told(owner, f"/people/{add_person(gallery, 'Never asked').pk}/withdraw/")[0]


def test_nobody_counts_as_invited_until_their_email_has_gone(owner, gallery, mail_server):
    def counts():
        return {stage.value: count for stage, count in owner.get(INVITE).context["stages"] if count}

    grace = add_person(gallery, "Grace Hopper", email="grace@example.org")
    assert "1 invitation is waiting to be emailed" in told(owner, INVITE, person=grace.pk)[0]
    assert told(owner, INVITE, person=grace.pk) == ["info: 1 person has just been invited, and gets no second email."]
    assert told(owner, INVITE, remind="") == ["info: Nobody is due a reminder."]
    assert counts() == {"sending": 1}
    mail.send_queued()
    assert counts() == {"invited": 1}


def test_someone_asked_for_in_two_galleries_is_one_person_everywhere(administrator, outsider, gallery):
    add_person(gallery, "Ada Lovelace", code="1815")
    file = io.BytesIO(b"id,name,course\n1815,Ada Lovelace,Chemistry\n1815,Ada Lovelace,Biology\n")
    file.name = "list.csv"
    preview = outsider.post("/import/", {"file": file}).url
    page = outsider.get(preview).text
    assert "1 for an administrator to approve" in page
    assert "1 person belongs to other galleries" in page
    assert "1 for an administrator to approve" in told(outsider, preview)[0]
    assert SharingRequest.objects.count() == 2
    assert "1 person from an earlier list" in outsider.get("/import/").text
    assert "outsider asks for 1 person" in administrator.get("/sharing/").text
    form = {"asker": outsider.user.pk, "last_seen": 10**6}
    assert told(administrator, "/sharing/", approve="", **form) == [
        "success: The request of outsider for 1 person is approved."
    ]
    assert told(administrator, "/sharing/", approve="", **form) == ["error: That request has been decided already."]
    assert told(administrator, "/sharing/", distrust="", **form) == ["info: outsider already has to ask."]


def test_a_zip_ends_with_the_counts_of_its_preview(owner, member, ada):
    saved = told(member, f"/people/{ada.pk}/enrol/", photos=[faces.photo(1, 1), faces.photo(1, 6)])
    assert saved == ["success: 1 photo saved. It is used only if staff approve it. 1 was there already."]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as packed:
        for shot in (1, 6, 7):
            packed.writestr(f"1815/{shot}.jpg", faces.photo(1, shot).getvalue())
        packed.writestr("1815/broken.jpg", "text")
    file.name = "photos.zip"
    file.seek(0)
    preview = owner.post("/galleries/physics/import/", {"file": file}).url
    archive.cut_portraits(Draft.objects.get().pk)
    shown = owner.get(preview).context
    assert (shown["usable"], shown["known"], shown["skipped"]) == (1, 2, 1)
    assert told(owner, preview, wording="Yes") == ["success: 1 photo added. 2 were there already. 1 was skipped."]


def test_the_list_counts_photos_as_the_persons_page_shows_them(owner, ada):
    waiting, learnt, first, *_ = ada.photos.values_list("pk", flat=True)
    ada.photos.filter(pk=waiting).update(approved=False)
    ada.photos.filter(pk=learnt).update(learnt=True)
    [(row, _)] = owner.get(PEOPLE).context["rows"]
    assert (row.photo_count, row.learnt_count, row.awaiting, row.first_photo) == (3, 1, 1, first)
    assert len(owner.get(ada.get_absolute_url()).context["photos"]) == 3
