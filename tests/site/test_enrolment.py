import io
import re
import zipfile
from datetime import timedelta

import PIL.Image
import pytest
from django.core import mail
from django.test import Client
from django.utils import timezone

from faceweb.enrolment import archive
from faceweb.enrolment.models import Draft, Invitation
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.recognisers.models import model_in_use
from faceweb.runtime.mail import send_queued
from recognition.images import to_jpeg
from tests import faces
from tests.conftest import PASSWORD, add_person, trained


def named(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def test_bad_photos_are_listed_and_the_rest_are_enrolled_once(owner, ada):
    files = [
        faces.photo(1, 1),
        faces.photo(1, 7),
        named("wall.jpg", to_jpeg(faces.scene())),
        named("two.jpg", to_jpeg(faces.scene(faces.head(1), faces.head(2)))),
        named("<b>.jpg", b"text"),
    ]
    page = owner.post(f"/people/{ada.pk}/enrol/", {"photos": files}).text
    saved = "1 photo saved for Ada Lovelace. 1 was there already."
    for words in ("No face was found", "more than one face", "&lt;b&gt;.jpg", saved):
        assert words in page
    assert ada.photos.count() == 6


def test_only_the_face_is_kept_and_no_metadata(owner, ada):
    exif, file = PIL.Image.Exif(), named("holiday.jpg", b"")
    exif[0x013B] = "Secret photographer"
    PIL.Image.fromarray(faces.scene(faces.head(1, 8))).resize((2560, 1920)).save(file, "JPEG", exif=exif)
    file.seek(0)
    owner.post(f"/people/{ada.pk}/enrol/", {"photos": file})
    stored = ada.photos.last()
    assert ada.photos.count() == 6
    assert b"Secret" not in bytes(stored.jpeg)
    assert stored.portrait.picture.width < 500


def test_it_asks_before_enrolling_someone_elses_face(owner, gallery, ada, alan):
    trained(gallery)
    assert "Ada Lovelace" in owner.post(f"/people/{alan.pk}/enrol/", {"photos": faces.photo(1, 8)}).text
    assert alan.photos.count() == 5
    owner.post(f"/people/{alan.pk}/enrol/", {"photos": faces.photo(1, 7), "confirmed": ""})
    assert alan.photos.count() == 6


def test_nobody_is_enrolled_without_consent(owner, gallery):
    grace = add_person(gallery, "Grace")
    assert "has not consented" in owner.post(f"/people/{grace.pk}/enrol/", {"photos": faces.photo(3)}).text
    assert not grace.photos.exists()


def test_the_admin_records_consent_and_takes_many_photos(administrator, gallery):
    form = {"name": "Grace", "consents": "on", "wording": "Form 12", "upload": [faces.photo(3, 1), faces.photo(3, 2)]}
    rows = {"memberships-TOTAL_FORMS": 1, "memberships-INITIAL_FORMS": 0, "memberships-0-gallery": gallery.pk}
    assert administrator.post("/admin/people/person/add/", form | rows).status_code == 302
    record = Consent.objects.get()
    assert (record.wording, record.by, record.person.photos.count()) == ("Form 12", administrator.user, 2)
    assert model_in_use(trained(gallery)).people_count == 1


def upload_zip(client, files):
    file = named("Photos.ZIP", b"")
    with zipfile.ZipFile(file, "w") as zipped:
        for path, content in files.items():
            zipped.writestr(path, content if isinstance(content, bytes) else faces.photo(*content).getvalue())
    file.seek(0)
    return client.post("/galleries/physics/import/", {"file": file})


@pytest.mark.parametrize(
    "paths",
    [
        ["007/a.jpg", "Zoë/a.JPG"],
        ["Class/007/a.jpg", "Class/zoe\u0308/a.png", "__MACOSX/Class/007/._a.jpg", "Class/.DS_Store"],
        ["007.jpg", "8.jpeg", "Thumbs.db"],
        ["Photos\\007.jpg", "Photos\\8.jpg", "Photos\\"],
        ["Year 1/007/a.jpg", "Year 2/Zoë.jpg"],
    ],
)
def test_a_zip_in_any_usual_layout_enrols_the_same_people(owner, gallery, paths):
    people = add_person(gallery, "James", code="007"), add_person(gallery, "Zoë", code="8")
    preview = upload_zip(owner, dict(zip(paths, [(3, 1), (4, 1), b"junk", b"junk"], strict=False))).url
    assert "0 of 2 files read" in owner.get(preview).text
    archive.cut_portraits(Draft.objects.get().pk)
    assert re.search(r"2 photos can be enrolled.\s*</h2>", owner.get(preview).text)
    owner.post(preview, {"wording": "Signed forms"})
    assert [person.photos.count() for person in people] == [1, 1]
    assert (Person.objects.count(), Draft.objects.count()) == (2, 0)


def test_a_zip_overrides_no_refusal_and_guesses_no_namesake(owner, gallery, ada):
    ada.record_consent(ConsentState.WITHDRAWN, "No.", None, Consent.How.SELF)
    add_person(gallery, "Sam"), add_person(gallery, "Sam")
    preview = upload_zip(owner, {"1815/a.jpg": (1, 1), "Sam/a.jpg": (2, 1), "New/a.jpg": (3, 1), "New/b.jpg": b"?"}).url
    archive.cut_portraits(Draft.objects.get().pk)
    page = owner.get(preview).text
    assert all(words in page for words in ("withdrawn consent", "ambiguous", "New/b.jpg: This is not a picture"))
    owner.post(preview, {"wording": "Signed forms"})
    assert [person.name for person in Person.objects.filter(photos__isnull=False)] == ["New"]
    assert Person.objects.get(code="1815").consent == "withdrawn"


@pytest.mark.parametrize(
    "paths",
    [
        ["Grace/1.jpg", "Grace/2.jpg"],
        ["2027/Ada/a.jpg", "2027/Bob/a.jpg"],
        ["2027/Ada.jpg", "2027/Bob.jpg"],
        ["Eve/2027.jpg", "Eve/2028.jpg", "Bob/a.jpg"],
        ["7A/1.jpg", "7B/2.jpg"],
    ],
)
def test_a_zips_layout_is_never_guessed(owner, gallery, paths):
    add_person(gallery, "Ada", code="1"), add_person(gallery, "Bob", code="2"), add_person(gallery, "Cy", code="2027")
    assert "It is unclear whose" in upload_zip(owner, dict.fromkeys(paths, b"photo")).text


def test_a_list_beside_the_folders_changes_nothing(owner):
    upload_zip(owner, {"./list.csv": b"id", "./Photos/Ann/1.jpg": (3, 1), "./Photos/Bob/1.jpg": (4, 1)})
    assert set(Draft.objects.get().photos.filter(may_be_new=True).values_list("owner", flat=True)) == {"Ann", "Bob"}


def test_a_zip_past_its_limits_is_refused_unopened(owner, settings):
    assert "more than 10,000 files" in upload_zip(owner, {f"{n}.jpg": b"" for n in range(10_001)}).text
    settings.MAX_UPLOAD_BYTES = 2**20
    assert "unpacks to more than 4 MB" in upload_zip(owner, {"a.jpg": bytes(5 * 2**20)}).text
    assert not Draft.objects.exists()


def invite(client, person):
    page = client.post("/galleries/physics/invite/", {"person": person.pk}).text
    return next(iter(re.findall(r"/invitations/[\w-]+/", page)), None)


ACCOUNT = {"accept": "", "username": "grace", "password1": PASSWORD, "password2": PASSWORD}


def test_an_invitation_works_once_and_its_photos_wait_for_approval(owner, gallery, alan):
    grace, visitor = add_person(trained(gallery), "Grace"), Client()
    link = invite(owner, grace)
    assert visitor.post(link, ACCOUNT).url == f"/people/{grace.pk}/enrol/"
    assert Client().get(link).status_code == 404
    assert "A thumbnail is kept for 30 days" in grace.consent_records.get(how="self").wording
    assert "Alan" not in visitor.post(f"/people/{grace.pk}/enrol/", {"photos": faces.photo(2, 7)}).text
    assert model_in_use(trained(gallery)).people_count == 1
    assert "looks like that of Alan Turing" in owner.get(f"/people/{grace.pk}/").text


def test_an_invitation_can_be_declined_and_expires(owner, ada, alan):
    Client().post(invite(owner, ada), {"decline": "", "delete_photos": ""})
    assert (Person.objects.get(pk=ada.pk).consent, ada.photos.count()) == ("declined", 0)
    link = invite(owner, alan)
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert Client().post(link, ACCOUNT).status_code == 404


def test_an_invitation_opens_neither_an_existing_account_nor_another_gallerys_person(
    owner, outsider, member, ada, alan
):
    assert Client().post(invite(owner, ada), ACCOUNT).url.startswith("/sign-in/")
    Gallery.objects.get(name="Chemistry").memberships.create(person=alan)
    assert invite(owner, alan) is None


def test_invitations_go_by_email_where_there_is_an_address(owner, ada, alan, settings):
    settings.SENDS_EMAIL = True
    page = owner.post("/galleries/physics/invite/", {"person": [ada.pk, alan.pk]})
    send_queued()
    assert [message.to for message in mail.outbox] == [["ada@example.org"]]
    assert [person for person, _ in page.context["links"]] == [alan]
