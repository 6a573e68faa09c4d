"""Old lists and old photos do not bring an erased person back."""

import io

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from faceweb.backoffice.merging import merge
from faceweb.core.errors import RefusedError
from faceweb.enrolment import archive, photos
from faceweb.enrolment.models import Draft, SuppressedHash
from faceweb.people.models import Consent, ConsentState, Person, Photo
from faceweb.privacy import erasure_requests
from faceweb.privacy.erasure import erase
from tests import faces
from tests.conftest import add_person
from tests.site.test_enrolment import ACCOUNT, invite, upload_zip


def import_zip(client, files):
    """Returns the preview."""
    preview = upload_zip(client, files).url
    archive.cut_portraits(Draft.objects.get().pk)
    page = client.get(preview).text
    client.post(preview, {"wording": "Signed forms"})
    return page


def enrolled():
    return set(Photo.objects.values_list("person__name", flat=True))


def test_a_zip_skips_a_folder_with_an_erased_id_name_or_photo(owner, ada):
    erase(ada, None)
    files = {"1815/a.jpg": (1, 7), "ada_lovelace/a.jpg": (1, 7), "Countess/a.jpg": (1, 1), "Countess/b.jpg": (1, 7)}
    page = import_zip(owner, files | {"Grace/a.jpg": (3, 1)})
    assert page.count("Someone with this id or name was erased") == 2
    assert "Countess/a.jpg is a photo of someone who was erased" in page
    assert (Person.objects.get().name, enrolled()) == ("Grace", {"Grace"})


def test_a_folder_import_skips_them_after_a_move_to_a_machine_with_another_secret_key(ada, settings, tmp_path):
    erase(ada, None)
    call_command("backup", tmp_path / "site.backup")
    call_command("flush", "--no-input")
    settings.SECRET_KEY = "the key of another machine, " * 2
    said = io.StringIO()
    call_command("restore", tmp_path / "site.backup", stderr=said)
    assert "This site was empty" in said.getvalue()
    faces.folder_of(tmp_path / "people", {"Countess": 1}, [1, 7])
    faces.folder_of(tmp_path / "people", {"1815": 1}, [7])
    with pytest.raises(CommandError, match="No photo could be enrolled"):
        call_command("import_photos", tmp_path / "people", "--gallery=Physics", "--consent=Yes", stderr=said)
    assert (said.getvalue().count("was erased"), Person.objects.count()) == (2, 0)


@pytest.mark.parametrize("roster", ["id,name\n1815,A. Lovelace\n", "name\nAda Lovelace\n"])
def test_an_old_roster_adds_them_but_only_their_own_consent_lets_the_old_photos_in(owner, ada, tmp_path, roster):
    erase(ada, None)
    (tmp_path / "roster.csv").write_text(roster)
    call_command("import_people", tmp_path / "roster.csv", "--gallery=Physics")
    back = Person.objects.get()
    import_zip(owner, {f"{back.name}/new.jpg": (1, 7)})
    assert (Person.objects.get().consent, enrolled()) == ("not asked", set())

    back.record_consent(ConsentState.GIVEN, "From an old system.", None, Consent.How.API)
    with pytest.raises(RefusedError, match="was erased"):
        photos.enrol(back, [faces.photo(1, 7)])

    owner.post(f"/people/{back.pk}/", {"wording": "An old form."})
    old_zip = {f"{back.name}/old.jpg": (1, 1), f"{back.name}/new.jpg": (1, 7)}
    import_zip(owner, old_zip)
    assert "someone who was erased" in owner.post(f"/people/{back.pk}/enrol/", {"photos": faces.photo(1, 1)}).text
    assert enrolled() == set()

    Client().post(invite(owner, back), ACCOUNT)
    import_zip(owner, old_zip)
    assert back.photos.count() == 2


def test_photos_deleted_by_a_request_are_remembered_until_the_member_agrees_again(ada, alan, member):
    erasure_requests.ask(ada, member.user)
    alan.record_consent(ConsentState.GIVEN, "Yes.", None, Consent.How.SELF)
    assert len(photos.enrol(alan, [faces.photo(1, 1)]).problems) == 1
    member.post("/me/take-back/")
    member.post("/me/", {"consent": ""})
    assert len(photos.enrol(Person.objects.get(pk=ada.pk), [faces.photo(1, 1)]).added) == 1


def test_namesakes_and_an_id_that_is_given_out_again_can_be_enrolled(owner, gallery):
    earlier = add_person(gallery, "Sam")
    earlier.record_consent(ConsentState.GIVEN, "Yes.", None, Consent.How.IMPORT)
    erase(add_person(gallery, "Sam", code="701"), None)
    add_person(gallery, "Sam", code="702")
    successor = add_person(gallery, "Kim", code="701")
    owner.post(f"/people/{successor.pk}/", {"wording": "Signed today."})
    import_zip(owner, {f"{earlier.code}/a.jpg": (2, 1), "702/a.jpg": (3, 1), "701/a.jpg": (4, 1)})
    assert Photo.objects.count() == 3


def test_a_merge_blocks_nobody(gallery, administrator):
    kept, double = (add_person(gallery, name, 1, shots=[1]) for name in ("Ada", "A. Lovelace"))
    merge(kept, double, administrator.user)
    import_zip(administrator, {"A. Lovelace/a.jpg": (1, 7)})
    assert (SuppressedHash.objects.count(), Person.objects.get().photos.count()) == (0, 2)


def test_an_erasure_covers_the_ids_and_names_that_a_merge_retired(owner, gallery, ada, administrator):
    merge(ada, add_person(gallery, "Augusta King", code="1852"), administrator.user)
    erase(ada, None)
    page = import_zip(owner, {"1852/a.jpg": (1, 7), "King, Augusta/a.jpg": (1, 8)})
    assert (page.count("Someone with this id or name was erased"), Person.objects.count()) == (2, 0)
