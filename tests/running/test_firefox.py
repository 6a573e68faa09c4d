"""Taking attendance in Firefox."""

import shutil

import pytest

from recognition.images import to_jpeg
from tests.conftest import trained
from tests.faces import head, scene
from tests.player import play_in_browser
from tests.running.firefox import firefox_tab
from tests.site.records import register


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Install Firefox.")
    with firefox_tab(program, tmp_path) as tab:
        yield tab
    assert tab.faults == []


@pytest.mark.slow
def test_staff_take_attendance_in_firefox(server, gallery, ada, alan, owner, firefox):
    trained(gallery)
    firefox.set_cookie("sessionid", owner.session.session_key)
    firefox.goto(server.url + gallery.get_absolute_url())
    firefox.click_and_load("[action$='/take-attendance/'] button")

    # Firefox's fake camera shows only a colour. The figures appear once the server has answered two of its frames.
    firefox.wait_for("#figures", "frames a second")
    meeting = gallery.meetings.get()
    assert register(meeting) == {}

    play_in_browser(firefox, {"empty": [to_jpeg(scene())], "ada": [to_jpeg(scene(head(1)))]})
    firefox.goto(f"{server.url}/meetings/{meeting.pk}/camera/")
    firefox.wait_for("#problem[hidden]")
    firefox.evaluate("player.play('ada')")
    firefox.wait_for(".box.named", "Ada Lovelace")
    firefox.wait_for("#arrivals", "Ada Lovelace")

    firefox.click_and_load(f"a.button[href='{meeting.get_absolute_url()}']")
    firefox.click("[aria-label='Late: Alan Turing']")
    firefox.wait_for("[aria-label='Late: Alan Turing'][aria-pressed='true']")
    assert register(meeting) == {"Ada": "present", "Alan": "late"}
