"""No way in makes a second record of one person, or one record of two."""

import io

import pytest
from django.core.management import call_command
from django.test import Client

from faceweb.attendance import corrections
from faceweb.core.errors import RefusedError
from faceweb.devices.models import Key
from faceweb.enrolment import archive, learning, photos
from faceweb.enrolment.models import Draft
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person, Photo
from tests import faces
from tests.conftest import add_person, trained
from tests.site.records import see, slot
from tests.site.test_enrolment import upload_zip
from tests.site.test_suppression import import_zip

SIGNED = {"wording": "Signed forms"}


def previewed(client, files):
    """Returns the preview's address, and each folder's number in its form."""
    address = upload_zip(client, files).url
    archive.cut_portraits(Draft.objects.get().pk)
    return address, {group.label: group.number for group in client.get(address).context["page"]}


def counts():
    return {person.name: person.photos.count() for person in Person.objects.all()}


def import_folder(folder, *more, gallery="Physics"):
    said = io.StringIO()
    call_command("import_photos", folder, f"--gallery={gallery}", "--consent=Yes", *more, stderr=said, stdout=said)
    return said.getvalue()


def test_a_folder_fits_by_email_and_by_a_name_in_either_order(owner, gallery):
    add_person(gallery, "Ada Lovelace"), add_person(gallery, "Turing, Alan")
    add_person(gallery, "Grace", email="gh@example.org")
    import_zip(owner, {"Lovelace, Ada/a.jpg": (1, 1), "Alan Turing/a.jpg": (2, 1), "GH@example.org/a.jpg": (3, 1)})
    assert counts() == {"Ada Lovelace": 1, "Turing, Alan": 1, "Grace": 1}


def test_a_zip_of_one_persons_folder_works(owner):
    import_zip(owner, {"Grace/1.jpg": (3, 1), "Grace/2.jpg": (3, 2)})
    import_zip(owner, {"Photos/Alan/a.jpg": (2, 1)})
    assert counts() == {"Grace": 2, "Alan": 1}


def test_a_renamed_person_or_folder_is_found_again_and_a_refusal_holds(owner, ada):
    assert "has a photo file of theirs" in import_zip(owner, {"Countess/a.jpg": (1, 1), "Countess/b.jpg": (1, 7)})
    assert counts() == {"Ada Lovelace": 6}
    ada.name = "Ada King"
    ada.save_details()
    ada.record_consent(ConsentState.WITHDRAWN, "No.", None, Consent.How.SELF)
    assert "withdrawn consent" in import_zip(owner, {"Ada Lovelace/a.jpg": (1, 1)})
    assert counts() == {"Ada King": 0}
    for how in (Consent.How.IMPORT, Consent.How.API):
        with pytest.raises(RefusedError, match="withdrawn consent"):
            Person(pk=ada.pk).record_consent(ConsentState.GIVEN, "Yes.", None, how)


def test_a_move_and_a_second_course_make_no_duplicate(gallery, tmp_path):
    folder = faces.folder_of(tmp_path / "first", {"Ada": 1, "Alan": 2}, [1])
    import_folder(folder)
    maths = Gallery.objects.create(name="Maths")
    memberships.move(gallery, maths, [Person.objects.get(name="Ada").pk], None)
    assert "Ada has left this gallery" in import_folder(folder)
    import_folder(folder, gallery="Maths")
    assert (counts(), maths.roster().count()) == ({"Ada": 1, "Alan": 1}, 2)
    import_folder(faces.folder_of(tmp_path / "namesake", {"Ada": 5}, [1]), gallery="Art")
    assert Person.objects.filter(name="Ada").count() == 2


def test_the_preview_asks_about_a_known_face_and_keeps_the_answers(owner, ada, alan):
    files = {"Countess/a.jpg": (1, 8), "Twin/a.jpg": (2, 7), "Grace/a.jpg": (3, 1), "G. Hopper/a.jpg": (3, 1)}
    address, number = previewed(owner, files)
    page = owner.get(address).text
    assert all(f"looks like {who}" in page for who in ("Ada Lovelace (1815)", "Alan Turing", "Grace (new in this"))
    owner.post(address, {"answer": "", "asked": number["Countess"], f"who-{number['Countess']}": f"person {ada.pk}"})
    owner.post(address, SIGNED | {"asked": [number["Twin"], number["G. Hopper"]], f"who-{number['Twin']}": "new"})
    assert counts() == {"Ada Lovelace": 6, "Alan Turing": 5, "Twin": 1, "Grace": 1}


def test_staff_learn_nothing_of_other_staffs_people_and_cannot_choose_them(owner, gallery):
    other = add_person(Gallery.objects.create(name="Art"), "Secret Name", 1, [1, 7], code="4711")
    add_person(gallery, "Sam"), add_person(gallery, "Sam")
    address, number = previewed(owner, {"4711/a.jpg": (1, 1), "Sam/a.jpg": (4, 1)})
    assert "Secret" not in owner.get(address).text
    owner.post(address, SIGNED | {"asked": number["Sam"], f"who-{number['Sam']}": f"person {other.pk}"})
    assert (other.memberships.count(), other.photos.count()) == (1, 2)


def test_a_zip_leaves_out_another_face_unless_staff_insist(owner, ada):
    files = {"1815/a.jpg": (5, 1), "Grace/a.jpg": (3, 1), "Grace/b.jpg": (3, 2), "Grace/c.jpg": (6, 1)}
    assert import_zip(owner, files | {"Pair/a.jpg": (7, 1), "Pair/b.jpg": (8, 1)}).count("Another face") == 3
    assert counts() == {"Ada Lovelace": 5, "Grace": 2}
    address, number = previewed(owner, {"1815/a.jpg": (5, 1)})
    owner.post(address, SIGNED | {"asked": number["1815"], f"one-face-{number['1815']}": "on"})
    assert ada.photos.count() == 6


def test_the_command_skips_what_it_doubts_and_says_what_to_do(ada, tmp_path):
    folder = faces.folder_of(tmp_path, {"Countess": 1, "Grace": 3}, [7, 8])
    (folder / "Grace" / "stray.jpg").write_bytes(faces.photo(6).getvalue())
    said = import_folder(folder)
    assert "Countess: The face looks like Ada Lovelace (1815). Name the folder by" in said
    assert "stray.jpg: The face is unlike" in said
    assert counts() == {"Ada Lovelace": 5, "Grace": 2}
    import_folder(folder, "--confirmed")
    assert counts() == {"Ada Lovelace": 5, "Grace": 3, "Countess": 2}


def test_nothing_is_imported_into_an_archived_gallery(owner, gallery):
    gallery.archived = gallery.today()
    with pytest.raises(RefusedError, match="archived"):
        archive.unpack(gallery, io.BytesIO(), owner.user)


def test_every_upload_stops_at_another_face(gallery, ada, owner, member, administrator):
    enrol, api = f"/people/{ada.pk}/enrol/", "/api/v1/galleries/physics/people/1815/photos/"
    program = Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Office', 'write', None)}"})
    assert "not seem to show the same person" in owner.post(enrol, {"photos": faces.photo(5)}).text
    assert "ask staff" in member.post(enrol, {"photos": faces.photo(5), "confirmed": ""}).text
    assert "unlike" in program.post(api, {"photo": faces.photo(5)}).json()["error"]["message"]
    form = {"name": "Grace", "consents": "on", "wording": "Yes", "upload": [faces.photo(3), faces.photo(6)]}
    rows = {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
    assert "is unlike their other" in administrator.post("/admin/people/person/add/", form | rows, follow=True).text
    assert Photo.objects.count() == 5
    owner.post(enrol, {"photos": faces.photo(5), "confirmed": ""})
    program.post(api, {"photo": faces.photo(6), "confirmed": "true"})
    assert Photo.objects.count() == 7


def test_photos_that_await_approval_are_compared_with_the_approved(ada):
    shots = [photos.shoot(faces.photo(face, 7)) for face in (1, 5)]
    _, stray = photos.add_shots({ada: shots}, approved=False)
    assert photos.unlike_the_rest(ada) == [stray.pk]


@pytest.mark.parametrize(("face", "doubt"), [(2, "looks like Alan Turing"), (5, "is unlike the photos of Ada")])
def test_a_sightings_face_is_checked_before_it_is_added(gallery, ada, alan, owner, face, doubt):
    meeting = slot(trained(gallery)).meetings.get()
    meeting.gallery.keep_unknown_faces = True
    learning.answer(ada, owner.user, allowed=True)
    sighting = see(meeting, None, 1, face)
    assert doubt in owner.post(f"/sightings/{sighting.pk}/", {"person": ada.pk, "add_to_photos": "on"}).text
    assert (ada.photos.count(), ada.sightings.count()) == (5, 0)
    corrections.correct(sighting, ada, owner.user, add_to_photos=True, confirmed=True)
    assert ada.photos.count() == 6
