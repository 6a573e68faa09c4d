"""Failed attempts, the pause and whose turn it is, through real sockets to the real server."""

import io
import zipfile
from datetime import timedelta

import cv2
import pytest
from django.db.models import F
from django.template.loader import render_to_string
from django.utils import timezone

from faceweb.attendance.models import Mark
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.history import attempts, recording
from faceweb.history.models import Camera, Sighting, Snapshot
from faceweb.privacy import own_data, retention
from faceweb.privacy.erasure import erase
from faceweb.schedule import meetings
from recognition.challenge import MOVES, Failure
from tests.conftest import trained
from tests.faces import head, scene
from tests.follower import follow, poses_of, prompt_in
from tests.served import eventually

ADA, ALAN = scene(head(1)), scene(head(2))
KIOSK, REMOTE = Camera.Kind.KIOSK, Camera.Kind.REMOTE


@pytest.fixture
def meeting(gallery, ada, alan):
    Gallery.objects.update(remote_check_in=True)
    return meetings.open_now(trained(gallery))


@pytest.fixture
def kiosk(server, gallery, meeting):
    """Opens one more socket."""
    cookie = f"faceweb_kiosk={Key.issue(gallery, 'Door', 'kiosk', None)}"
    return lambda: server.camera("kiosk", cookie=cookie)


def first_prompt(camera):
    return prompt_in(follow(camera, poses_of(1), until=lambda reply: prompt_in(reply) in MOVES))


def go_wrong(camera):
    """Ada makes two moves, of which the first was not asked for."""
    asked = first_prompt(camera)
    for move in [each for each in MOVES if each != asked][:2]:
        camera.film([poses_of(1)[move]] * 5)


def fail(person, gallery, times, kind=KIOSK, galleries=()):
    for _ in range(times):
        now = timezone.now()
        seen = [recording.Seen(each.pk, person.pk, now, thumbnail=b"a face") for each in (gallery, *galleries)]
        attempts.record_failure(kind, "Door", seen, Failure.WRONG_WAY, now)


def test_someone_who_is_never_recognised_in_the_first_pose_is_not_asked_for_it_for_ever(kiosk, ada):
    unlike_her = scene(head(26))
    with kiosk() as camera:
        first_prompt(camera)
        eventually(lambda: camera.show(unlike_her) and ada.sightings.exists(), seconds=15)
    assert list(ada.sightings.values_list("failure", flat=True)) == ["too late"]


def test_three_failures_on_three_sockets_pause_the_kiosks_but_not_her_phone(server, kiosk, ada, member, owner):
    for _ in range(3):
        with kiosk() as camera:
            go_wrong(camera)
    with kiosk() as camera:
        greeting = follow(camera, poses_of(1))["greeting"]
        assert (greeting["done"], greeting["paused"], "PIN" in greeting["detail"]) == (False, True, True)
        assert list(ada.sightings.values_list("failure", flat=True)) == ["wrong way"] * 3
        assert (attempts.is_paused(ada.pk), Snapshot.objects.count(), Mark.objects.count()) == (True, 3, 0)

        with server.camera("galleries/physics/check-in", cookie=member.cookie) as phone:
            assert follow(phone, poses_of(1))["greeting"]["done"]
        assert attempts.is_paused(ada.pk)

        owner.post(f"/sightings/{ada.sightings.last().pk}/lift-pause/")
        follow(camera, poses_of(1), until=prompt_in)
        assert "paused" not in follow(camera, poses_of(1))["greeting"]
    assert sorted(ada.sightings.filter(failure="").values_list("camera__kind", flat=True)) == [KIOSK, REMOTE]


def test_an_attempt_that_is_under_way_cannot_outrun_failures_elsewhere(kiosk, gallery, ada):
    with kiosk() as camera:
        first_prompt(camera)
        fail(ada, gallery, 3)
        assert follow(camera, poses_of(1))["greeting"]["paused"]
    assert not Mark.objects.exists()


def test_walking_past_costs_nothing_and_brings_no_other_prompt(kiosk, ada):
    asked = set()
    for _ in range(5):
        with kiosk() as camera:
            asked.add(prompt := first_prompt(camera))
            camera.film([poses_of(1)["left" if prompt == "right" else "right"]] * 4)
    with kiosk() as camera:
        asked.add(first_prompt(camera))
        camera.film([scene()] * 4)
        assert camera.wait_for(ADA, "challenge") == "ahead"
        assert asked == {first_prompt(camera)}
        assert follow(camera, poses_of(1))["greeting"]["done"]
    assert [(each.failure, each.check_ins.count()) for each in ada.sightings.all()] == [("", 1)]


def test_stepping_away_from_the_second_prompt_is_a_failure(kiosk, ada):
    with kiosk() as camera:
        first = first_prompt(camera)
        follow(camera, poses_of(1), until=lambda reply: prompt_in(reply) not in (first, None))
    assert eventually(ada.sightings.first).failure == Failure.GAVE_UP


def test_only_the_nearest_is_asked_and_a_greeting_never_lies_over_the_next_face(kiosk):
    behind = cv2.resize(head(2), None, fx=0.6, fy=0.6)
    with kiosk() as camera:
        faces = camera.film([scene(head(1), behind)] * 12)[-2:]
        assert {face["person"]: "challenge" in face for face in faces} == {"Ada Lovelace": True, "Alan Turing": False}
    for next_face in (ALAN, scene(head(7))):
        with kiosk() as camera:
            follow(camera, poses_of(1))
            assert "greeting" in camera.show(scene())
            replies = [camera.show(frame) for frame in [next_face] * 10 + [scene()]]
            first = next(index for index, reply in enumerate(replies) if reply["faces"])
            assert not any("greeting" in reply for reply in replies[first:])


def test_failures_count_once_for_all_galleries_for_an_hour_and_until_a_pass(gallery, ada):
    fail(ada, gallery, 2, galleries=[Gallery.objects.create(name="Chemistry")])
    fail(ada, gallery, 2, REMOTE)
    assert not attempts.is_paused(ada.pk)
    assert attempts.admit(KIOSK, ada.pk, timezone.now())
    fail(ada, gallery, 2)
    assert not attempts.is_paused(ada.pk)
    fail(ada, gallery, 1, REMOTE)
    assert attempts.is_paused(ada.pk)
    assert not attempts.admit(REMOTE, ada.pk, timezone.now())
    Sighting.objects.update(at=F("at") - timedelta(hours=1))
    assert not attempts.is_paused(ada.pk)


def test_staff_see_attempts_apart_from_sightings_and_only_they_lift_a_pause(
    meeting, gallery, ada, owner, outsider, member, rf
):
    fail(ada, gallery, 3)
    attempt = ada.sightings.first()
    request = rf.get("/")
    request.user = owner.user
    in_register = render_to_string("history/attempts.html", {"meeting": meeting}, request)
    for page in (owner.get("/history/?result=failed").text, in_register):
        assert (page.count("Moved the wrong way"), page.count("lift-pause"), "Wrong person" in page) == (3, 1, False)
        assert f"/sightings/{attempt.pk}.jpg" in page
    assert "Ada" not in owner.get("/history/?result=named").text

    address = f"/sightings/{attempt.pk}/lift-pause/"
    assert [each.post(address).status_code for each in (outsider, member)] == [404, 404]
    assert attempts.is_paused(ada.pk)
    assert owner.post(address, {"next": "//elsewhere.example/"}).url == "/"
    assert (attempts.is_paused(ada.pk), ada.sightings.count()) == (False, 3)
    assert "lift-pause" not in owner.get("/history/").text


def test_attempts_are_downloaded_expired_and_erased_as_sightings_are(gallery, ada, alan, settings):
    for person in (ada, alan):
        fail(person, gallery, 1)
    with zipfile.ZipFile(io.BytesIO(own_data.archive(ada))) as download:
        assert download.read(f"sightings/{ada.sightings.get().pk}.jpg") == b"a face"
    erase(ada, None)
    assert Snapshot.objects.get().sighting.person == alan
    Sighting.objects.update(at=F("at") - settings.KEEP_SIGHTINGS)
    retention.enforce()
    assert not Sighting.objects.exists()
