"""Checking in by the code on the screen, a PIN or a badge."""

import io
import re
from datetime import timedelta

import cv2
import numpy as np
import pytest
import segno
from django.test import Client
from django.utils import timezone
from websockets.exceptions import InvalidStatus

from faceweb.accounts.models import Role
from faceweb.attendance import badges, codes
from faceweb.attendance.models import Mark
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.history import attempts, recording
from faceweb.history.models import Camera
from faceweb.people.models import Consent, ConsentState
from faceweb.privacy.decisions import read_decisions, redo_decisions
from recognition.images import to_jpeg
from tests import faces
from tests.conftest import PASSWORD, account, add_person, signed_in, trained
from tests.follower import follow, poses_of
from tests.site.test_cameras import meeting_in

SECOND = timedelta(seconds=1)


@pytest.fixture
def meeting(gallery):
    return meeting_in(gallery, -5)


def declining(gallery, name):
    person = add_person(gallery, name, user=account(name.lower(), Role.MEMBER))
    person.record_consent(ConsentState.DECLINED, "No.", person.user, Consent.How.SELF)
    return person


@pytest.fixture
def grace(gallery):
    return declining(gallery, "Grace")


@pytest.fixture
def kiosk(gallery):
    client = Client()
    client.cookies["faceweb_kiosk"] = Key.issue(gallery, "Door", "kiosk", None)
    return client


def qr(meeting):
    return f"/c/{meeting.pk}/{codes.current(meeting)}/"


def marks():
    return {mark.person.name: (mark.status, mark.source) for mark in Mark.objects.all()}


def pin_of(person):
    return badges.issue(person, person.user).pin


def type_pin(kiosk, pin):
    return kiosk.post("/kiosk/pin/", {"pin": pin}).json()


def test_the_code_and_their_own_face_check_a_member_in(server, gallery, meeting, member, alan):
    trained(gallery)
    socket = f"meetings/{meeting.pk}/check-in"
    with pytest.raises(InvalidStatus, match="403"):
        server.camera(socket, cookie=member.cookie)
    page = member.get(qr(meeting)).url
    member.post(page)  # The code alone is not enough for someone who can be recognised.
    with server.camera(socket, cookie=member.cookie) as phone:
        assert not any(face["person"] for face in phone.film([faces.scene(faces.head(2))] * 15))
        assert marks() == {}
        assert follow(phone, poses_of(1))["greeting"]["done"]
    assert marks() == {"Ada Lovelace": ("present", "code")}


def test_signing_in_takes_none_of_the_codes_time_and_makes_nobody_late(meeting, grace, time_machine):
    time_machine.move_to(meeting.late_after - 10 * SECOND)
    phone = Client()
    page = phone.get(qr(meeting)).url
    time_machine.shift(200 * SECOND)
    phone.post(phone.get(page).url, {"username": "grace", "password": PASSWORD})
    assert "You are checked in." in phone.post(page).text
    assert marks() == {"Grace": ("present", "code only")}


def test_a_photo_of_the_code_is_useless_within_half_a_minute_and_spoils_nothing(meeting, grace, time_machine):
    time_machine.move_to(timezone.now(), tick=False)
    phone, photo, page = signed_in(grace.user), qr(meeting), f"/meetings/{meeting.pk}/check-in/"
    time_machine.shift(19 * SECOND)
    assert Client().get(photo).status_code == 302
    time_machine.shift(7 * SECOND)
    assert (phone.get(photo).status_code, phone.post(page).status_code, marks()) == (410, 410, {})
    phone.get(qr(meeting))
    phone.get(photo)
    assert "You are checked in." in phone.post(page).text


def test_a_code_serves_only_its_meeting_and_its_members(gallery, meeting, grace, outsider):
    other = meeting_in(gallery, 0)
    assert signed_in(grace.user).get(f"/c/{other.pk}/{codes.current(meeting)}/").status_code == 410
    assert outsider.post(outsider.get(qr(meeting)).url).status_code == 403
    assert marks() == {}


def test_the_screen_names_nobody_and_guesses_at_its_characters_are_throttled(meeting, grace, owner, time_machine):
    def shown():
        return re.search(r'id="code"[^>]*>([^<]+)', owner.get(f"/meetings/{meeting.pk}/code/").text)[1]

    phone = signed_in(grace.user)
    for _ in range(6):
        phone.post("/c/", {"code": "AAAAAA"})
    assert "too many wrong tries" in phone.post("/c/", {"code": shown()}).text
    time_machine.move_to(timezone.now() + 61 * SECOND)
    phone.post(phone.post("/c/", {"code": shown().lower()}).url)
    screen = owner.get(f"/meetings/{meeting.pk}/code/").text
    assert ('id="here">1<' in screen, "Grace" in screen) == (True, False)


def test_one_phone_that_checks_in_two_accounts_is_flagged(gallery, meeting, grace, owner):
    def check_in(phone, person):
        phone.post("/sign-in/", {"username": person.user.username, "password": PASSWORD})
        phone.get(qr(meeting), follow=True)
        phone.post(f"/meetings/{meeting.pk}/check-in/")
        phone.post("/sign-out/")

    shared = Client()
    check_in(shared, grace)
    check_in(Client(), declining(gallery, "Honest"))
    assert "One phone" not in owner.get(meeting.get_absolute_url()).text
    check_in(shared, declining(gallery, "Friend"))
    assert "several accounts: Friend, Grace." in owner.get(meeting.get_absolute_url()).text


def test_a_pin_gets_the_same_greeting_as_a_face_until_it_is_replaced(meeting, grace, kiosk):
    old = pin_of(grace)
    new = re.search(r'id="pin">([\d ]+)', signed_in(grace.user).post(f"/people/{grace.pk}/badge/").text)[1]
    assert "not known" in type_pin(kiosk, old)["problem"]
    assert type_pin(kiosk, new)["greeting"]["text"] == "Hello, Grace. You are checked in."
    assert marks() == {"Grace": ("present", "pin")}
    assert Client().post("/kiosk/pin/", {"pin": new}).status_code == 404


def test_a_badge_works_while_guessing_has_blocked_the_pins(meeting, grace, kiosk):
    issued = badges.issue(grace, grace.user)
    for guess in range(5):
        type_pin(kiosk, f"{guess:09}")
    assert "too many wrong tries" in type_pin(kiosk, issued.pin)["problem"]
    modules = np.array(list(segno.make_qr(issued.token).matrix_iter(scale=6)), np.uint8)
    badge = cv2.cvtColor(255 - 255 * modules, cv2.COLOR_GRAY2BGR)
    held_up = (io.BytesIO(to_jpeg(faces.scene(badge, shift=shift), 80)) for shift in range(0, 30, 3))
    replies = (kiosk.post("/kiosk/pin/", {"frame": frame}).json() for frame in held_up)
    assert next(filter(None, replies))["greeting"]["done"]
    assert marks() == {"Grace": ("present", "badge")}


@pytest.mark.parametrize("cause", ["the gallery allows it", "their attempts are used up"])
def test_someone_who_can_be_recognised_needs_a_cause_to_use_a_pin(gallery, meeting, ada, kiosk, cause):
    trained(gallery)
    pin = pin_of(ada)
    assert "looking at the camera" in type_pin(kiosk, pin)["problem"]
    if cause == "the gallery allows it":
        Gallery.objects.update(faceless_check_in=True)
    else:
        for _ in range(attempts.MAX_FAILURES):
            seen = recording.Seen(gallery.pk, ada.pk, timezone.now())
            attempts.record_failure(Camera.Kind.KIOSK, "Door", [seen], "too late", seen.at)
    assert type_pin(kiosk, pin)["greeting"]["done"]


def test_checking_out_by_pin(gallery, grace, kiosk):
    meeting_in(gallery, -5, check_out=True)
    pin = pin_of(grace)
    type_pin(kiosk, pin)
    check_out = type_pin(kiosk, pin)["greeting"]["choices"][0]
    assert "too long" in kiosk.post("/kiosk/pin/", {"choose": check_out["id"] + "x"}).json()["problem"]
    assert "Goodbye" in kiosk.post("/kiosk/pin/", {"choose": check_out["id"]}).json()["greeting"]["text"]
    assert Mark.objects.get().left


def test_a_restore_does_not_bring_back_a_pin_that_was_replaced(meeting, grace, kiosk):
    lost, in_the_backup = pin_of(grace), badges.Badge.objects.get()
    pin_of(grace)
    before = read_decisions()
    in_the_backup.save()
    redo_decisions(before)
    assert "not known" in type_pin(kiosk, lost)["problem"]


def test_a_paired_browser_says_so_and_only_its_staff_unpair_it(owner, outsider, kiosk):
    assert "This browser is the kiosk" in kiosk.get("/sign-in/").text
    owner.cookies["faceweb_kiosk"] = outsider.cookies["faceweb_kiosk"] = kiosk.cookies["faceweb_kiosk"].value
    assert (outsider.post("/kiosk/unpair/").status_code, kiosk.post("/kiosk/unpair/").status_code) == (403, 302)
    assert Key.objects.get().revoked is None
    assert "This browser is the kiosk" not in owner.post("/kiosk/unpair/", follow=True).text
    assert Key.objects.get().revoked
