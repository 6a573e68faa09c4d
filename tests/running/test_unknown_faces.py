"""Naming unknown faces at a real camera: what its socket sends, and the cards in Chromium."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from faceweb.attendance import taps
from faceweb.attendance.models import Tap
from faceweb.attendance.unknown_faces import UnknownFace
from faceweb.devices.models import Key
from faceweb.history.models import Sighting
from tests import faces
from tests.conftest import add_person, trained
from tests.running.steps import press
from tests.served import eventually
from tests.site.records import MINUTE, register
from tests.site.test_cameras import meeting_in
from tests.site.test_learning import ADA, STRANGER, allow, tap, undo, unknown
from tests.site.test_privacy import middle, stored_bytes


@pytest.fixture
def meeting(gallery, ada):
    return meeting_in(trained(gallery), -5)


def test_only_a_watched_camera_is_sent_an_unknown_face_and_the_server_keeps_none(server, gallery, meeting, owner):
    def sent(path, **credential):
        with server.camera(path, **credential) as camera:
            camera.wait_for(frame := faces.scene(faces.head(STRANGER)), "settled")
            return [each["face"] for _ in range(25) for each in camera.show(frame).get("unknown", [])]

    [token] = sent(f"meetings/{meeting.pk}", cookie=owner.cookie)
    face = UnknownFace.read(token, meeting.pk)
    assert (len(face.crops), eventually(Sighting.objects.first).at) == (3, face.at)
    assert owner.post(f"/meetings/{meeting.pk}/unknown-face/", {"face": token}).status_code < 300
    assert not any(middle(crop.jpeg) in stored_bytes() for crop in face.crops)
    kiosk = f"faceweb_kiosk={Key.issue(gallery, 'Door', 'kiosk', None)}; {owner.cookie}"
    assert sent(f"meetings/{meeting.pk}", cookie=kiosk) == []
    assert sent("galleries/physics", key=Key.issue(gallery, "Program", "write", None)) == []


def test_a_camera_checks_nobody_in_on_the_model_of_a_tap_that_was_just_undone(server, meeting, ada, owner):
    allow(ada)
    tap(owner, unknown(meeting, ADA), ada)
    with server.camera(f"meetings/{meeting.pk}", cookie=owner.cookie) as camera:
        undo(owner, meeting)
        Tap.objects.update(undone=timezone.now() + MINUTE)  # The moment lasts, however slow the machine.
        frame = faces.scene(faces.head(ADA))
        camera.wait_for(frame, "person")
        assert not any("mark" in face for face in camera.film([frame] * 20))
        assert register(meeting) == {}
        Tap.objects.update(undone=timezone.now() - taps.CAMERAS_CATCH_UP)
        assert camera.wait_for(frame, "mark") == "present"


def test_staff_on_a_phone_tap_the_wrong_twin_undo_it_and_tap_the_right_one(server, gallery, ada, owner, browse):
    add_person(gallery, "Her twin", ADA)
    meeting = meeting_in(trained(gallery), -5)
    page = browse([faces.scene(faces.head(ADA))], viewport={"width": 390, "height": 800})
    page.context.add_cookies([{"name": "sessionid", "value": owner.session.session_key, "url": server.url}])
    page.goto(f"{server.url}/meetings/{meeting.pk}/camera/")
    page.get_by_role("button", name="Her twin").dblclick()
    expect(page.locator("#arrivals")).to_contain_text("Her twin")
    press(page, "Undo")
    press(page, "Ada Lovelace")
    expect(page.get_by_text("Ada Lovelace is present")).to_be_visible()
    assert (register(meeting), Tap.objects.count()) == ({"Ada": "present"}, 2)
    press(page, "Dismiss")
    expect(page.get_by_text("Who is this?")).to_be_hidden()
