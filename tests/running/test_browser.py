"""Real Chromium, with real faces in its webcam, against the real `serve`."""

import csv
import re
import time
import zipfile
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests import faces
from tests.follower import follow_in_browser, poses_of
from tests.running.steps import (
    choose_in_menu,
    choose_password,
    clip,
    enrol_at_the_webcam,
    make_gallery,
    press,
    set_up,
    wait_for_training,
)
from tests.served import eventually

PRINT = [faces.as_print(faces.scene(faces.head(1)), 0.6 * np.sin(step / 10)) for step in range(63)]
PRINT += PRINT[:1] * 45  # Nothing is asked of a face until it has held still.


def enrolled(site, tmp_path, **people):
    folder = faces.folder_of(tmp_path / "people", people, range(1, 11))
    site.run("import_photos", folder, "--gallery", "Physics", "--consent", "Agreed.")
    return site.serve()


def test_a_new_user_enrols_at_the_webcam_and_takes_attendance(site, browse):
    page = browse(clip(1))
    set_up(page, site.serve())
    make_gallery(page, "Physics")
    press(page, "Add a person")
    page.get_by_label("Name").fill("Ada <b>Lovelace</b>")
    page.get_by_label("has agreed").check()
    press(page, "Add person")
    enrol_at_the_webcam(page)
    wait_for_training(page, 1)
    expect(page.get_by_text("The method is builtin")).to_be_visible()

    page = browse(clip(1, 7, shots=[1]), like=page)
    page.goto(site.url)
    press(page, "Take attendance")
    expect(page.locator(".box.named")).to_have_text("Ada <b>Lovelace</b>")
    expect(page.locator(".box.unknown")).to_have_text("unknown")
    expect(page.locator("#arrivals li")).to_have_text([re.compile(r"Ada <b>Lovelace</b>.*Present", re.DOTALL)])
    expect(page.locator("#figures")).to_contain_text("frames a second")

    def across():
        picture, box = page.locator(".picture").bounding_box(), page.locator(".box.named").bounding_box()
        return (box["x"] + box["width"] / 2 - picture["x"]) / picture["width"]

    eventually(lambda: across() == pytest.approx(0.75, abs=0.03))
    page.get_by_label("Mirror").uncheck()
    page.set_viewport_size({"width": 390, "height": 800})
    eventually(lambda: across() == pytest.approx(0.25, abs=0.03))

    site.interrupt()
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    site.serve()
    expect(page.locator(".box.named")).to_be_visible()
    expect(page.locator("#arrivals li")).to_have_count(1)

    choose_in_menu(page, "History")
    expect(page.get_by_role("rowheader", name="Ada <b>Lovelace</b>").first).to_be_visible()
    expect(page.get_by_role("rowheader", name="Unknown").first).to_be_visible()


@pytest.mark.slow
def test_a_lecturer_goes_from_a_roster_to_an_export(site, browse, tmp_path):
    site.environment["FACEWEB_TIME_ZONE"] = "UTC"
    (tmp_path / "roster.csv").write_text("id;name\n001;Ada\n002;Alan\n003;Grace\n004;=1+1\n")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        for code, person in (("001", 1), ("002", 2)):
            for shot in range(1, 6):
                archive.writestr(f"Photos/{code}/{shot}.jpg", faces.photo(person, shot).getvalue())
    page = browse(clip(1, shots=[1]))
    set_up(page, site.serve())
    make_gallery(page, "Physics")
    for file, preview in (("roster.csv", "4 added"), ("photos.zip", "10 photos can be enrolled")):
        press(page, "Import")
        page.get_by_label("Class list or ZIP").set_input_files(tmp_path / file)
        press(page, "Preview")
        expect(page.get_by_text(preview)).to_be_visible()
        press(page, "Import")
    wait_for_training(page, 2)

    # Just after midnight the meeting began yesterday, when nobody was yet a member.
    site.run("shell", "-c", "Membership.objects.update(since='2020-01-01')")
    began = datetime.now(UTC) - timedelta(minutes=20)
    press(page, "Timetable")
    press(page, "Add to the timetable")
    page.get_by_label("Title").fill("Lecture")
    page.get_by_label("Starts").fill(f"{began:%H:%M}")
    page.get_by_label("Ends").fill(f"{began + timedelta(hours=1):%H:%M}")
    page.get_by_label("First day").fill(f"{began:%Y-%m-%d}")
    press(page, "Save")
    press(page, "Meetings")
    press(page, "Lecture")
    camera = page.context.new_page()
    camera.goto(f"{page.url}camera/")
    expect(page.get_by_role("rowheader", name="Ada")).to_contain_text("Late")
    camera.close()

    press(page, "Ada")
    press(page, "Wrong person")
    page.get_by_label("It is really").select_option(label="Alan")
    press(page, "Correct")
    press(page, "Meetings")
    press(page, "Lecture")
    page.get_by_label("Grace", exact=True).check()
    page.get_by_label("Reason").fill("Dentist")
    press(page, "Excused")
    press(page, "Close and mark the rest absent")
    press(page, "Reports")
    with page.expect_download() as download:
        page.get_by_role("group", name="Every mark").get_by_text("CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {(row["id"], row["name"], row["status"]) for row in rows} == {
        ("001", "Ada", "absent"),
        ("002", "Alan", "late"),
        ("003", "Grace", "excused"),
        ("004", "'=1+1", "absent"),
    }


@pytest.mark.slow
def test_a_kiosk_from_pairing_to_revocation_refuses_a_print(site, browse, tmp_path):
    staff = browse()
    set_up(staff, enrolled(site, tmp_path, Ada=1))
    staff.goto(f"{site.url}/galleries/physics/devices/")
    press(staff, "Get a pairing code")
    kiosk = browse(PRINT)
    kiosk.goto(f"{site.url}/kiosk/")
    kiosk.get_by_label("Pairing code").fill(staff.locator("#code").inner_text().lower())
    press(kiosk, "Pair")
    expect(kiosk.get_by_text("Nothing is open now")).to_be_visible()

    press(staff, "Take attendance")
    press(staff, "Register")
    expect(kiosk.locator(".arrow")).to_be_visible()
    expect(kiosk.get_by_text("Try again")).to_be_visible()
    expect(staff.get_by_role("row", name="Ada")).to_contain_text("Not marked")

    kiosk.goto("about:blank")  # before the print has used up her attempts
    restarted = browse(like=kiosk)
    follow_in_browser(restarted, poses_of(1))
    restarted.goto(f"{site.url}/kiosk/")
    expect(restarted.get_by_text("Hello, Ada. You are checked in.")).to_be_visible()
    expect(staff.get_by_role("row", name="Ada")).to_contain_text("Kiosk")

    press(staff, "Devices")
    press(staff, "Revoke")
    expect(restarted.get_by_text("access was revoked")).to_be_visible()


@pytest.mark.slow
def test_from_an_invitation_to_a_remote_check_in(site, browse, tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\n1,Ada\n")
    site.run("import_people", tmp_path / "roster.csv", "--gallery", "Physics")
    staff = browse()
    set_up(staff, site.serve())
    press(staff, "Physics")
    press(staff, "Settings")
    staff.get_by_label("Allow members to check in").check()
    press(staff, "Save")
    staff.goto(f"{site.url}/galleries/physics/invite/")
    press(staff, "Make links")

    ada = browse(clip(1, shots=[1, 3, 5, 1, 6, 3], frames=15))
    ada.goto(staff.locator("tbody code").inner_text())
    expect(ada.get_by_text("A thumbnail is kept for 30 days")).to_be_visible()
    choose_password(ada, "ada")
    press(ada, "I agree")
    enrol_at_the_webcam(ada)
    expect(ada.get_by_text("used only if staff approve them")).to_be_visible()

    press(staff, "Overview")
    press(staff, "Review")
    press(staff, "Ada")
    press(staff, "Approve ticked")
    press(staff, "Overview")
    wait_for_training(staff, 1)
    press(staff, "Take attendance")
    press(staff, "Register")

    follow_in_browser(ada, poses_of(1))
    ada.reload()
    press(ada, "Check in")
    expect(ada.get_by_text("You are checked in.")).to_be_visible()
    expect(staff.get_by_role("row", name="Ada")).to_contain_text("Remote check-in")


def test_a_guest_teaches_it_their_face_and_sees_how_it_works(site, browse, tmp_path):
    page = browse([faces.scene(faces.astronaut())])
    page.goto(f"{site.serve().url}/try/")
    press(page, "Teach it my face")
    expect(page.locator(".box.named")).to_have_text("You")
    expect(page.locator(".box")).to_have_count(1)
    press(page, "Forget me")
    expect(page.locator("#memory")).to_have_text("It has forgotten your face.")
    expect(page.locator(".box.named")).to_have_count(0)
    press(page, "Teach it my face")
    expect(page.locator("#memory")).to_contain_text("It knows your face.")

    cv2.imwrite(str(tmp_path / "hopper.png"), faces.scene(faces.hopper()))
    page.locator("#file").set_input_files(tmp_path / "hopper.png")
    expect(page.locator(".box.unknown")).to_be_visible()
    page.get_by_label("See how it works").check()
    page.get_by_role("radio", name="fisherfaces From the first").check()
    for part in (".of-skin", ".of-eyes", ".of-face", "#inset"):
        expect(page.locator(part).first).to_be_visible()
    for caption in ("Foreground", "Skin likelihood", "Cleaned mask", "ears pruned", "against face height", "find"):
        expect(page.locator("#workings")).to_contain_text(caption)
    page.get_by_role("radio", name="wavelet-svd").check()
    expect(page.get_by_text("Wavelet bands")).to_be_visible()
    site.server.terminate()
    expect(page.locator("#memory")).to_have_text("The connection ended, so it has forgotten your face.")


@pytest.mark.slow
def test_each_camera_problem_has_a_plain_message(site, browse):
    site.environment["FACEWEB_URL"] = "http://faces.test"
    site.serve()
    resolve = "--host-resolver-rules=MAP faces.test 127.0.0.1"
    busy = "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotReadableError'))"
    for page, host, script, message in (
        (browse(clip(1), flags=["--deny-permission-prompts"]), "localhost", "", "may not use the camera"),
        (browse(flags=["--use-fake-device-for-media-stream=device-count=0"]), "localhost", "", "No camera was found"),
        (browse(flags=[resolve]), "faces.test", "", "only over HTTPS"),
        (browse(), "localhost", busy, "in use by another program"),
    ):
        page.add_init_script(script or ";")
        page.goto(f"http://{host}:{site.port}/try/")
        press(page, "Start the camera")
        expect(page.locator("#problem")).to_contain_text(message)


def test_a_slow_link_gets_smaller_frames(site, browse):
    page, widths = browse(clip(1, shots=[1])), []

    def delayed(socket):
        server = socket.connect_to_server()

        def forward(message):
            if isinstance(message, bytes):
                widths.append(cv2.imdecode(np.frombuffer(message, np.uint8), 0).shape[1])
                time.sleep(0.35)
            server.send(message)

        socket.on_message(forward)

    page.route_web_socket("**/ws/**", delayed)
    page.goto(f"{site.serve().url}/try/")
    press(page, "Start the camera")
    eventually(lambda: page.wait_for_timeout(100) or 320 in widths)
    assert widths[0] == 640
    expect(page.locator(".box")).to_have_count(1)
