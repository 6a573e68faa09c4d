"""A lecturer's morning and a worker's shift, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.follower import follow_in_browser, poses_of
from tests.running.steps import choose_in_menu, clip, press, set_up
from tests.running.test_browser import enrolled

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def around_noon(site):
    """The site's zone is one in which it is now about noon, so that no meeting crosses midnight."""
    offset = 12 - datetime.now(UTC).hour
    site.environment["FACEWEB_TIME_ZONE"] = f"Etc/GMT{-offset:+}"
    return lambda minutes: f"{datetime.now(UTC) + timedelta(hours=offset, minutes=minutes):%H:%M}"


def fill_timetable(page, title, starts, ends):
    press(page, "Timetable")
    press(page, "Add to the timetable")
    for label, value in {"Title": title, "Starts": starts, "Ends": ends}.items():
        page.get_by_label(label).fill(value)


def test_a_lecturer_starts_early_finishes_and_reopens_for_a_latecomer(site, browse, tmp_path, around_noon):
    page = browse(clip(1, shots=[1]))
    set_up(page, enrolled(site, tmp_path, Ada=1, Alan=2, Grace=3))
    press(page, "Physics")
    fill_timetable(page, "Optics", around_noon(20), around_noon(80))
    page.get_by_role("button", name="Save").dblclick()
    expect(page.get_by_role("rowheader", name="Optics")).to_have_count(1)
    press(page, "Take attendance")
    expect(page.locator("#arrivals li")).to_contain_text(["Ada"])
    press(page, "Register")
    expect(page.get_by_role("heading", name="Optics")).to_be_visible()

    press(page, "Timetable")
    press(page, "Optics")
    page.get_by_label("Starts").fill(around_noon(-25))
    press(page, "Save")
    expect(page.get_by_text("1 meeting changed")).to_be_visible()
    press(page, "Take attendance")
    press(page, "Finish")
    expect(page.get_by_role("rowheader", name="Ada")).to_contain_text("Late")
    expect(page.get_by_role("rowheader", name="Alan")).to_contain_text("Absent")
    page.get_by_label("Grace", exact=True).check()
    press(page, "Excused")

    later = browse(clip(2, 3, shots=[1]), like=page, viewport={"width": 390, "height": 800})
    later.goto(site.url)
    press(later, "Take attendance")
    press(later, "Reopen Optics")
    expect(later.get_by_text("They are here, but staff marked them excused.")).to_be_visible()
    press(later, "Mark present")
    expect(later.get_by_role("heading", name="3 here")).to_be_visible()
    press(page, "Meetings")
    expect(page.get_by_role("rowheader")).to_have_count(1)


def test_a_worker_checks_in_and_out_at_a_rooms_kiosk(site, browse, tmp_path, around_noon):
    staff = browse()
    set_up(staff, enrolled(site, tmp_path, Ada=1))
    choose_in_menu(staff, "Rooms")
    staff.get_by_label("Name").fill("Gate")
    press(staff, "Add room")
    press(staff, "Get a pairing code")
    kiosk = browse()
    follow_in_browser(kiosk, poses_of(1))
    kiosk.goto(f"{site.url}/kiosk/")
    kiosk.get_by_label("Pairing code").fill(staff.locator("#code").inner_text())
    press(kiosk, "Pair")
    expect(kiosk.get_by_text("Nothing is open now")).to_be_visible()

    staff.goto(f"{site.url}/galleries/physics/")
    press(staff, "Settings")
    staff.get_by_label("Ask people to check out").check()
    press(staff, "Save")
    staff.goto(f"{site.url}/galleries/physics/")
    fill_timetable(staff, "Day shift", around_noon(0), around_noon(480))
    staff.get_by_label("Room").select_option(label="Gate")
    press(staff, "Save")
    expect(kiosk.get_by_text("Hello, Ada. You are checked in.")).to_be_visible()
    press(staff, "Devices")
    expect(staff.get_by_role("row", name="Front door")).to_contain_text("Online")
    press(staff, "Reports")
    press(staff, "Who is in")
    expect(staff.get_by_role("rowheader", name="Ada")).to_be_visible()

    kiosk.reload()
    expect(kiosk.get_by_text("Hello, Ada. You are in.")).to_be_visible()
    press(kiosk, "Check out")
    expect(kiosk.get_by_text("Goodbye, Ada. You are checked out.")).to_be_visible()
    expect(staff.get_by_text("Nobody is checked in")).to_be_visible()
