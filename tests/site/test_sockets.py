"""Real sockets to the real server."""

import json
import time
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus

from faceweb.attendance.models import Mark
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.people.models import Photo
from faceweb.privacy.erasure import erase
from faceweb.schedule import meetings
from recognition.images import to_jpeg
from tests import faces
from tests.conftest import add_person, trained
from tests.faces import head, scene
from tests.follower import follow, poses_of, prompt_in
from tests.served import cameras, eventually

PHYSICS = "galleries/physics"
ADA, ALAN, STRANGER = scene(head(1)), scene(head(2)), scene(head(7))
PRINT = [faces.as_print(ADA, 0.7 * np.sin(step / 6)) for step in range(80)]


@pytest.fixture
def meeting(gallery, ada, alan):
    return meetings.open_now(trained(gallery))


@pytest.fixture
def credentials(gallery, owner, member):
    Gallery.objects.update(remote_check_in=True)
    return {
        "staff": {"cookie": owner.cookie},
        "kiosk": {"cookie": f"faceweb_kiosk={Key.issue(gallery, 'Door', 'kiosk', None)}; {owner.cookie}"},
        "member": {"cookie": member.cookie},
        "key": {"key": Key.issue(gallery, "Program", "write", None)},
    }


def goodbye(camera, frame=STRANGER):
    with pytest.raises(ConnectionClosed) as closed:
        eventually(lambda: not camera.show(frame), 10)
    return closed.value.rcvd.code


def test_two_cameras_make_one_mark_and_a_stranger_makes_none(server, meeting, owner, ada):
    with cameras(server, 2, PHYSICS, cookie=owner.cookie) as both:
        for camera in both:
            assert camera.wait_for(scene(head(1), head(7)), "mark") == "present"
            assert {face["person"] for face in camera.film([scene(head(1), head(7))] * 12)} == {"Ada Lovelace", None}
    assert (Mark.objects.get().person, meeting.changes.count()) == (ada, 1)
    eventually(lambda: Sighting.objects.filter(person=None).count() == 2)
    assert ada.sightings.count() == 2


@pytest.mark.parametrize(
    ("kind", "by_print", "by_head"),
    [("staff", ["camera"], ["camera"]), ("kiosk", [], ["kiosk"]), ("member", [], ["remote"]), ("key", [], [])],
)
def test_what_a_print_and_a_real_head_do_with_each_credential(server, meeting, credentials, kind, by_print, by_head):
    with server.camera(PHYSICS, **credentials[kind]) as camera:
        assert "Ada Lovelace" in {face["person"] for face in camera.film(PRINT)}
        if by_print:
            camera.wait_for(PRINT[-1], "mark")
        time.sleep(0.3)
    assert list(Mark.objects.values_list("source", flat=True)) == by_print

    with server.camera(PHYSICS, **credentials[kind]) as camera:
        wanted = "mark" if by_head else "person"
        follow(camera, poses_of(1), until=lambda reply: any(face.get(wanted) for face in reply["faces"]))
        time.sleep(0.3)
    assert list(Mark.objects.values_list("source", flat=True)) == by_head


def test_a_members_photo_and_someone_elses_turned_head_check_nobody_in(server, meeting, credentials):
    accomplice = poses_of(26) | {"ahead": ADA}
    with server.camera(PHYSICS, **credentials["kiosk"]) as camera:
        follow(camera, accomplice, until=lambda reply: prompt_in(reply) not in (None, "ahead"))
        with pytest.raises(TimeoutError):
            follow(camera, accomplice, seconds=2)
    assert not Mark.objects.exists()


def test_a_member_learns_nobody_elses_name_and_needs_the_gallerys_leave(server, meeting, credentials):
    with server.camera(PHYSICS, **credentials["member"]) as camera:
        assert {face["person"] for face in camera.film([ALAN] * 12)} == {None}
        Gallery.objects.update(remote_check_in=False)
        assert goodbye(camera) == 4403
    assert not Sighting.objects.exists()


def test_a_kiosk_looks_at_nobody_while_nothing_is_open_or_the_method_cannot_see_depth(
    server, gallery, meeting, credentials
):
    with server.camera(PHYSICS, **credentials["kiosk"]) as camera:
        gallery.method = "fisherfaces"
        gallery.save()
        trained(gallery)
        assert "sface or builtin" in eventually(lambda: camera.show(ADA).get("notice"))
        gallery.meetings.update(ends=timezone.now() + timedelta(seconds=0.1))
        eventually(lambda: camera.show(ADA)["meeting"] is None)
        assert camera.film([ADA] * 3) == []


def test_an_open_camera_gets_a_new_model_and_loses_an_erased_person_without_a_worker(
    server, gallery, meeting, owner, ada
):
    with server.camera(PHYSICS, cookie=owner.cookie) as camera:
        assert camera.wait_for(ADA, "person") == "Ada Lovelace"
        erase(ada, None)
        eventually(lambda: not camera.show(ADA)["faces"][0]["person"], 5)
        assert {face["person"] for face in camera.film([ADA] * 10)} == {None}
        assert camera.wait_for(ALAN, "person") == "Alan Turing"
        add_person(gallery, "Grace", 7)
        trained(gallery)
        assert camera.wait_for(STRANGER, "person") == "Grace"


def test_revoking_a_key_or_signing_out_closes_its_sockets(server, meeting, credentials, owner):
    with (
        server.camera(PHYSICS, **credentials["key"]) as program,
        server.camera(PHYSICS, **credentials["staff"]) as staff,
    ):
        Key.objects.get(name="Program").revoke(None)
        assert goodbye(program) == 4403
        assert staff.show(ADA)["faces"]
        owner.post("/sign-out/")
        assert goodbye(staff) == 4403


def test_another_sites_page_and_another_gallerys_key_are_turned_away(server, owner, outsider):
    foreign = Key.issue(Gallery.objects.get(name="Chemistry"), "Theirs", "write", None)
    for credential in ({"cookie": owner.cookie, "origin": "http://localhost:1"}, {"key": foreign}, {"key": "fw_guess"}):
        with pytest.raises(InvalidStatus, match="403"):
            server.camera(PHYSICS, **credential)
    with server.camera(PHYSICS, cookie=owner.cookie, origin=server.url) as camera:
        assert "Nobody can be recognised yet" in camera.show(ADA)["notice"]


def test_a_sender_who_does_not_wait_for_replies_is_closed(server, meeting, owner):
    with server.camera(PHYSICS, cookie=owner.cookie) as camera:
        jpeg = to_jpeg(ADA)
        with pytest.raises(ConnectionClosed) as closed:  # noqa: PT012
            for _ in range(50):
                camera.socket.send(jpeg)
            for _ in range(51):
                camera.socket.recv(10)
    assert closed.value.rcvd.code == 4429


def test_any_message_gets_one_reply_and_the_stream_goes_on(server, meeting, owner):
    jpeg = to_jpeg(ADA)
    damaged = st.builds(
        lambda at, junk: jpeg[:at] + junk + jpeg[at + len(junk) :], st.integers(0, 900), st.binary(max_size=9)
    )
    cut_short = st.integers(0, len(jpeg) - 100).map(lambda end: jpeg[:end])
    with server.camera(PHYSICS, cookie=owner.cookie) as camera:

        @settings(derandomize=True, max_examples=300, deadline=None, database=None)
        @given(st.one_of(st.binary(), st.text(), damaged, cut_short))
        def answered(message):
            camera.socket.send(message)
            reply = json.loads(camera.socket.recv(10))
            assert "error" in reply or (isinstance(message, bytes) and len(message) == len(jpeg))
            assert "error" not in camera.show(jpeg)

        answered()
        assert "larger than 2 MB" in camera.show(jpeg + bytes(3 * 2**20))["error"]
        assert "each side must be" in camera.show(np.zeros((100, 4000, 3), np.uint8))["error"]
        assert camera.wait_for(ADA, "person") == "Ada Lovelace"


def test_a_guest_meets_no_gallery_and_leaves_nothing_behind(server, meeting):
    photos = Photo.objects.count()
    with server.camera("try") as guest:
        assert {face["person"] for face in guest.film([ADA] * 3)} == {None}
        assert "stages" not in guest.show(ADA)
        guest.socket.send(json.dumps({"learn": True}))
        assert guest.wait_for(ADA, "person") == "You"
        for options in ("[]", '{"method": "sface"}', '{"method": {}}', '{"gallery": "physics"}'):
            guest.socket.send(options)
            assert "error" in json.loads(guest.socket.recv(10))
    with server.camera("try") as next_guest:
        assert {face["person"] for face in next_guest.film([ADA] * 3)} == {None}
    assert (Photo.objects.count(), Sighting.objects.count()) == (photos, 0)


def test_guests_are_capped_in_number_but_staff_are_not(server, owner):
    with cameras(server, 3, "try") as guests, server.camera("try", cookie=owner.cookie) as staff:
        assert goodbye(guests[2]) == 4503
        assert staff.show(ADA)["faces"]
