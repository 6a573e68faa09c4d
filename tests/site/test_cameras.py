"""Which meeting gets a check-in, through real sockets to the real server."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone
from websockets.exceptions import ConnectionClosed, InvalidStatus

from faceweb.attendance import marks
from faceweb.attendance.models import CheckIn, Mark
from faceweb.devices.models import Key, Room
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.schedule import meetings
from faceweb.schedule.models import Meeting
from tests.conftest import add_person, trained
from tests.faces import head, scene
from tests.follower import follow, poses_of
from tests.served import eventually
from tests.site.records import MINUTE, group, phase, register

ADA, ALAN = scene(head(1)), scene(head(2))


def meeting_in(gallery, minutes, length=60, groups=(), **more):
    """One that starts in so many minutes."""
    starts = timezone.now() + minutes * MINUTE
    times = {"opens": starts - 15 * MINUTE, "starts": starts, "late_after": starts + 10 * MINUTE}
    made = gallery.meetings.create(
        day=gallery.today(), ends=starts + length * MINUTE, **{"title": "Lecture"} | times | more
    )
    made.groups.set(groups)
    return made


def kiosk_of(server, place):
    return server.camera("kiosk", cookie=f"faceweb_kiosk={Key.issue(place, 'Door', 'kiosk', None)}")


def greeted(camera):
    """Ada follows the prompts until she is greeted."""
    return follow(camera, poses_of(1))["greeting"]


def tap(camera, greeting, label):
    [choice] = [each["id"] for each in greeting["choices"] if each["label"] == label]
    for _ in range(2):
        camera.socket.send(json.dumps({"choose": choice}))
    return eventually(lambda: (now := camera.show(ADA).get("greeting")) != greeting and now)


def test_a_camera_that_is_started_early_or_for_the_next_class_marks_the_one_that_was_chosen(
    server, gallery, ada, owner
):
    running, chosen = meeting_in(trained(gallery), -52), meeting_in(gallery, 40)
    with server.camera(f"meetings/{chosen.pk}", cookie=owner.cookie) as camera:
        assert camera.wait_for(ADA, "mark") == "present"
    assert (register(running), register(chosen)) == ({}, {"Ada": "present"})


def test_a_key_cannot_ask_for_a_meetings_camera(server, gallery):
    for path in (f"meetings/{meeting_in(gallery, 0).pk}", "kiosk", "galleries/physics/check-in"):
        with pytest.raises(InvalidStatus, match="403"):
            server.camera(path, key=Key.issue(gallery, "Program", "write", None))


def test_a_member_who_is_also_staff_checks_in_only_themselves_and_only_after_the_challenge(
    server, gallery, ada, alan, owner
):
    ada.user = owner.user
    ada.save(update_fields=["user"])
    Gallery.objects.update(remote_check_in=True)
    meeting = meeting_in(trained(gallery), 0)
    assert 'data-socket="/ws/v1/galleries/physics/check-in/"' in owner.get("/galleries/physics/check-in/").text
    with server.camera("galleries/physics/check-in", cookie=owner.cookie) as camera:
        assert {face["person"] for face in camera.film([ALAN] * 15)} == {None}
        assert camera.film([ADA] * 15)[-1]["challenge"]
        assert register(meeting) == {}
        assert greeted(camera)["done"]
    assert [(mark.person, mark.source) for mark in meeting.marks.all()] == [(ada, "remote")]


def test_a_rooms_kiosk_serves_two_galleries_at_once_and_no_meeting_elsewhere(server, gallery, ada):
    hall, chemistry, biology = Room.objects.create(name="Hall"), *(Gallery.objects.create(name=each) for each in "CB")
    alan = add_person(chemistry, "Alan Turing", face=6)
    for other in (chemistry, biology):
        other.memberships.create(person=ada)
    held = [meeting_in(trained(each), 0, room=hall) for each in (gallery, chemistry)] + [
        meeting_in(trained(biology), 0)
    ]
    with kiosk_of(server, hall) as camera:
        assert alan.name in follow(camera, poses_of(6))["greeting"]["text"]
        assert "Lecture, Physics" in greeted(camera)["detail"]
        assert len(camera.show(ADA)["faces"]) == 1
    assert [register(each) for each in held] == [{"Ada": "present"}, {"Ada": "present", "Alan": "present"}, {}]
    assert list(Sighting.objects.filter(person=alan).values_list("gallery", flat=True)) == [chemistry.pk]
    assert Key.objects.get().is_online


def test_a_face_that_two_galleries_name_differently_is_unknown(server, gallery, ada):
    hall, chemistry = Room.objects.create(name="Hall"), Gallery.objects.create(name="Chemistry")
    add_person(chemistry, "Her twin", face=1)
    for each in (gallery, chemistry):
        meeting_in(trained(each), 0, room=hall)
    with kiosk_of(server, hall) as camera:
        assert {face["person"] for face in camera.film([ADA] * 15)} == {None}
    assert not Mark.objects.exists()


def test_someone_who_is_not_expected_is_told_so_and_joins_only_by_a_tap(server, gallery, ada, alan):
    lab = meeting_in(trained(gallery), 0, groups=[group(gallery, "B", alan)])
    with kiosk_of(server, gallery) as camera:
        greeting = greeted(camera)
        assert (greeting["text"], register(lab)) == ("Hello, Ada Lovelace. You are not checked in.", {})
        assert tap(camera, greeting, "Check in to Lecture")["done"]
    assert (register(lab), CheckIn.objects.count()) == ({"Ada": "present"}, 1)


def test_a_second_glance_proposes_checking_out_and_only_a_tap_does_it(server, gallery, ada):
    shift = meeting_in(trained(gallery), 0, length=480, check_out=True)
    with kiosk_of(server, gallery) as camera:
        assert greeted(camera)["text"] == "Hello, Ada Lovelace. You are checked in."
    with kiosk_of(server, gallery) as camera:
        greeting = greeted(camera)
        assert (greeting["choices"][0]["label"], shift.marks.get().left) == ("Check out", False)
        assert tap(camera, greeting, "Check out")["text"] == "Goodbye, Ada Lovelace. You are checked out."
    mark = shift.marks.get()
    assert (mark.left, mark.incomplete, mark.worked) == (True, False, mark.last_seen - mark.first_seen)


def test_a_camera_that_runs_past_the_end_lets_the_meeting_close(server, gallery, ada, alan, owner):
    meeting = meeting_in(trained(gallery), -30)
    with server.camera(f"meetings/{meeting.pk}", cookie=owner.cookie) as camera:
        camera.wait_for(ADA, "mark")
        meeting.coverage.create(since=meeting.starts, until=timezone.now())  # an earlier, longer stretch
        Meeting.objects.update(ends=timezone.now())
        marks.follow_the_clock()
        eventually(lambda: camera.show(ADA)["meeting"] is None and phase(meeting) == "closed")
        assert camera.wait_for(ALAN, "person") == "Alan Turing"
    assert register(meeting) == {"Ada": "late", "Alan": "absent"}


@pytest.mark.parametrize("planned", [False, True])
def test_a_camera_opened_by_mistake_makes_nobody_absent_though_it_saw_a_member(
    server, gallery, ada, alan, owner, planned
):
    stray = meeting_in(trained(gallery), 0) if planned else meetings.start_unplanned(trained(gallery), owner.user)
    with server.camera(f"meetings/{stray.pk}", cookie=owner.cookie) as camera:
        camera.wait_for(ADA, "mark")
    eventually(lambda: stray.coverage.filter(ended=True).exists())
    Meeting.objects.update(ends=stray.starts + timedelta(microseconds=1))
    marks.follow_the_clock()
    assert (phase(stray), register(stray)) == ("to confirm", {"Ada": "present"})
    assert "only a few seconds" in owner.get(stray.get_absolute_url()).text


def test_one_cameras_error_does_not_stop_the_refresh_of_the_others(server, gallery, ada, owner):
    chemistry = trained(Gallery.objects.create(name="Chemistry"))
    keys = [Key.issue(each, each.name, "identify", None) for each in (chemistry, trained(gallery))]
    with server.camera("galleries/chemistry", key=keys[0]), server.camera("galleries/physics", key=keys[1]) as sound:
        chemistry.versions.update(method="of a later release")
        ada.name = "Ada King"
        ada.save_details()
        eventually(lambda: sound.show(ADA)["faces"][0]["person"] == "Ada King", 8)
        with server.camera("galleries/chemistry", key=keys[0]) as broken, pytest.raises(ConnectionClosed, match="4500"):
            broken.socket.recv(10)
