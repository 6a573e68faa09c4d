"""A photo on its side or upside down, with no EXIF tag, works at every way in."""

import base64
import io
import json

import numpy as np
import pytest
from django.core.management import call_command

from faceweb.people.models import Photo
from faceweb.schedule import meetings
from recognition import methods
from recognition.images import Frame, to_jpeg
from tests import faces
from tests.conftest import trained
from tests.site.test_api import ROOT, program
from tests.site.test_enrolment import named
from tests.site.test_one_person import SIGNED, import_folder, previewed


def turned(person, shot, quarter_turns):
    return to_jpeg(np.rot90(faces.scene(faces.head(person, shot), shift=-150), -quarter_turns))


def is_upright(jpeg):
    return bool(methods.best_finder().find_upright(Frame(bytes(jpeg)), smallest=32))


def test_turned_photos_are_stored_upright_from_an_upload_a_zip_and_a_folder(owner, ada, tmp_path):
    earlier = list(Photo.objects.values_list("pk", flat=True))
    owner.post(f"/people/{ada.pk}/enrol/", {"photos": named("a.jpg", turned(1, 7, 1))})
    preview, _ = previewed(owner, {"Grace/a.jpg": turned(3, 1, 2)})
    owner.post(preview, SIGNED)
    (tmp_path / "Edsger").mkdir()
    (tmp_path / "Edsger/a.jpg").write_bytes(turned(4, 1, 3))
    import_folder(tmp_path)
    added = Photo.objects.exclude(pk__in=earlier)
    assert sorted(photo.person.name for photo in added) == ["Ada Lovelace", "Edsger", "Grace"]
    assert all(is_upright(photo.jpeg) for photo in added)


def test_a_turned_photo_is_named_by_the_command_the_api_and_the_room(owner, gallery, ada, tmp_path):
    photo, printed = turned(1, 1, 1), io.StringIO()
    meeting = meetings.open_now(trained(gallery))
    [face] = program(gallery, "identify").post(ROOT + "identify/", {"photo": io.BytesIO(photo)}).json()["faces"]
    x, y, width, height = face["box"]
    assert face["person"] == "Ada Lovelace"
    assert (x + width / 2, y + height / 2) == pytest.approx((230, 170), abs=25)

    (tmp_path / "a.jpg").write_bytes(photo)
    call_command("identify", tmp_path / "a.jpg", "--gallery=Physics", "--json", stdout=printed)
    assert json.loads(printed.getvalue())["faces"][0].items() >= face.items()

    page = owner.post(f"/meetings/{meeting.pk}/room/", {"photos": io.BytesIO(photo)}).context
    [(proposal, _, _)] = page["named"]
    assert proposal.member.name == "Ada Lovelace"
    assert is_upright(base64.b64decode(proposal.picture.split(",")[1]))
