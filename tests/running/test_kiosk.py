"""The kiosk and the phone, in a browser."""

import cv2
import numpy as np
import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from playwright.sync_api import expect

from faceweb.accounts.models import User
from faceweb.attendance import badges
from faceweb.core.qr import read_qr
from faceweb.devices.models import Key
from recognition.images import to_jpeg
from tests.conftest import PASSWORD, on_the_test_database, trained
from tests.faces import head, scene
from tests.follower import follow_in_browser, poses_of
from tests.player import play_in_browser
from tests.running.steps import press
from tests.site.test_cameras import meeting_in
from tests.site.test_without_a_face import declining

PHONE = {"width": 390, "height": 800}
FIRST_CAMERA_IS_BUSY = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
localStorage.setItem("faceweb-camera", "busy");
navigator.mediaDevices.enumerateDevices = async () =>
  ["busy", "free"].map((deviceId) => ({ kind: "videoinput", deviceId, label: `the ${deviceId} one` }));
navigator.mediaDevices.getUserMedia = async ({ video }) => {
  if (video.deviceId?.exact === "busy") throw new DOMException("", "NotReadableError");
  return open({ video: true });
};
"""


def with_cookie(page, site, cookie):
    name, value = cookie.split("=")
    page.context.add_cookies([{"name": name, "value": value, "url": site.url}])
    return page


@pytest.mark.slow
def test_a_kiosk_that_starts_while_the_server_is_down_recovers_and_takes_a_pin(gallery, ada, browse):
    meeting_in(trained(gallery), 0)
    pin = badges.issue(declining(gallery, "Grace"), None).pin
    cookie = f"faceweb_kiosk={Key.issue(gallery, 'Door', 'kiosk', None)}"
    with on_the_test_database() as site:
        kiosk = with_cookie(browse([scene()]), site.serve("--no-worker"), cookie)
        kiosk.goto(f"{site.url}/kiosk/")
        kiosk.evaluate("navigator.serviceWorker.ready")
        kiosk.goto("about:blank")
        site.interrupt()
        kiosk.goto(f"{site.url}/kiosk/")
        expect(kiosk.get_by_text("Waiting for the server")).to_be_visible()
        site.serve("--no-worker")
        expect(kiosk.get_by_text("Look at the camera")).to_be_visible()
        expect(kiosk.get_by_text("frames a second")).to_be_hidden()

        press(kiosk, "PIN or badge")
        for digit in pin:
            press(kiosk, digit)
        expect(kiosk.get_by_text("Hello, Grace. You are checked in.")).to_be_visible()
        picture, greeting = (kiosk.locator(part).bounding_box() for part in (".picture", "#greeting"))
        assert picture["y"] + picture["height"] <= greeting["y"] + 1
        expect(kiosk.get_by_text("Look at the camera")).to_be_visible()


def test_from_the_code_on_the_projector_to_a_mark(server, gallery, ada, member, owner, browse, tmp_path):
    meeting = meeting_in(trained(gallery), 0)
    User.objects.filter(person=ada).update(password=make_password(PASSWORD, hasher=PBKDF2PasswordHasher()))
    staff, phone = with_cookie(browse(), server, owner.cookie), browse(viewport=PHONE)
    follow_in_browser(phone, poses_of(1))
    staff.goto(server.url + meeting.get_absolute_url())
    press(staff, "Show a code")
    staff.screenshot(path=tmp_path / "screen.png")
    address = read_qr(cv2.imread(str(tmp_path / "screen.png")))

    phone.goto(address)
    phone.get_by_label("Username or email").fill("countess")
    phone.get_by_label("Password").fill(PASSWORD)
    phone.get_by_label("Password").press("Enter")
    expect(phone.locator("#result")).to_contain_text("Hello, Ada Lovelace. You are checked in.")
    expect(staff.locator("#here")).to_have_text("1")


def test_a_remembered_camera_that_is_busy_offers_the_others(server, gallery, ada, owner, browse):
    meeting = meeting_in(trained(gallery), 0)
    page = with_cookie(browse([scene(head(1))]), server, owner.cookie)
    page.add_init_script(FIRST_CAMERA_IS_BUSY)
    page.goto(f"{server.url}/meetings/{meeting.pk}/camera/")
    press(page, "Use the free one")
    expect(page.locator(".box.named")).to_contain_text("Ada")


def test_a_kiosk_holds_back_a_still_and_noisy_scene_but_not_someone_who_steps_up(server, gallery, ada, browse):
    meeting_in(trained(gallery), 0)
    noise = np.random.default_rng(0).normal(0, 6, (4, 480, 640, 1))
    empty = [np.clip(scene() + each, 0, 255).astype(np.uint8) for each in noise]
    kiosk = with_cookie(browse(), server, f"faceweb_kiosk={Key.issue(gallery, 'Door', 'kiosk', None)}")
    play_in_browser(kiosk, {"empty": list(map(to_jpeg, empty)), "ada": [to_jpeg(scene(head(1)))]})
    kiosk.goto(f"{server.url}/kiosk/")
    expect(kiosk.get_by_text("Look at the camera")).to_be_visible()
    kiosk.wait_for_function("() => performance.now() - player.sentAt > 1500")
    kiosk.evaluate("player.stepUp('ada')")
    # Without the motion, the next frame would have been the one that is sent after eight seconds.
    assert kiosk.evaluate("player.longestPause") < 8000
    expect(kiosk.locator(".box.named")).to_contain_text("Ada")
