"""The main jobs, by keyboard alone: nothing here clicks, fills in or sets the focus."""

import re
import time

import pytest
from playwright.sync_api import expect

from faceweb.accounts.first_run import setup_token
from faceweb.attendance import badges
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from tests import faces
from tests.conftest import PASSWORD, signed_in
from tests.running.test_kiosk import with_cookie
from tests.site.records import register
from tests.site.test_approval import enrolling
from tests.site.test_cameras import meeting_in
from tests.site.test_without_a_face import declining

MAX_TABS = 80
HAS_FOCUS = "(element) => element === document.activeElement"
# A file field is hidden inside its label, which shows the focus for it.
SHOWS_FOCUS = """(element) => {
  const shown = element.closest("label.button") ?? element;
  const { x, y, width, height } = shown.getClientRects()[0];
  const isUncovered = shown.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  return isUncovered && getComputedStyle(shown).outlineStyle !== "none";
}"""


class Keyboard:
    def __init__(self, page):
        self.page, self.press, self.type = page, page.keyboard.press, page.keyboard.type
        page.on("filechooser", lambda _: None)  # Listening only just before a key is pressed can be too late.

    def reach(self, locator, key="Tab"):
        self.page.wait_for_load_state()
        element = locator.first  # It is found afresh each time, since a page that refreshes itself replaces it.
        for _ in range(MAX_TABS):
            if element.evaluate(HAS_FOCUS):
                assert element.evaluate(SHOWS_FOCUS), f"The focus cannot be seen on {locator}."
                return
            self.press(key)
        pytest.fail(f"{key} does not reach {locator}.")

    def control(self, name):
        button, link = (self.page.get_by_role(role, name=name, exact=True) for role in ("button", "link"))
        return button.or_(link).or_(self.page.locator("summary", has_text=re.compile(f"^{name}$")))

    def use(self, name, key="Tab"):
        self.reach(self.control(name), key)
        self.press("Enter")

    def follow(self, name, key="Tab"):
        """Use a link or a button that loads a page."""
        with self.page.expect_navigation():
            self.use(name, key)

    def write(self, label, text):
        self.reach(self.page.get_by_label(label))
        self.type(text)

    def choose_files(self, label, files):
        self.reach(self.page.get_by_label(label))
        with self.page.expect_file_chooser() as chooser:
            self.press("Space")
        chooser.value.set_files(files)


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def set_up_a_class(keys):
    keys.write("Username", "lecturer")
    keys.write(re.compile("^Password$"), PASSWORD)
    keys.write("Password confirmation", PASSWORD)
    keys.follow("Create account")
    keys.follow("Make a gallery")
    keys.write("Name", "Physics")
    keys.follow("Create gallery")
    keys.follow("Import")
    keys.choose_files("Class list or ZIP", file("list.csv", b"id,name\n1,Ada\n2,Alan\n"))
    keys.follow("Preview")
    keys.follow("Import")
    assert Person.objects.count() == 2


def enrol_from_files(keys):
    keys.follow("People")
    keys.follow("Ada")
    keys.follow("Record consent")
    keys.choose_files("Choose photos", [file(f"{shot}.jpg", faces.photo(1, shot).getvalue()) for shot in (1, 2, 3)])
    keys.use("Remove", "Shift+Tab")
    keys.follow("Save photos")
    assert Person.objects.get(name="Ada").photos.count() == 2


def add_to_the_timetable(keys, gallery):
    keys.follow("Timetable")
    keys.follow("Add to the timetable")
    keys.write("Title", "Lab")
    keys.write("Starts", "0900A")
    keys.write("Ends", "1000A")
    keys.write("First day", "01012040")
    keys.follow("Save")
    assert gallery.meetings.get().title == "Lab"


def mark_and_undo(keys, meeting):
    keys.follow("Meetings")
    keys.follow("Lecture")
    for name in ("Present: Ada", "Late: Alan", "Absent: Alan", "Absent: Emmy"):
        keys.use(name)
        expect(keys.page.get_by_role("button", name=name, pressed=True)).to_be_focused()
    keys.follow("Alan", "Shift+Tab")
    keys.follow("Restore")
    assert register(meeting) == {"Ada": "present", "Alan": "late", "Emmy": "absent"}
    keys.follow("Undo")
    assert register(meeting) == {"Ada": "present", "Emmy": "absent"}


def answer_a_member(keys, emmy):
    keys.use("Menu")
    keys.reach(keys.control("Photos to approve"))
    keys.press("Escape")
    expect(keys.control("Photos to approve")).to_be_hidden()
    expect(keys.control("Menu")).to_be_focused()
    keys.press("Enter")
    keys.follow("Photos to approve")
    keys.follow("Approve ticked")
    assert emmy.photos.filter(approved=True).count() == 2
    keys.use("Menu")
    keys.follow("Members' requests")
    keys.write("Your answer to Emmy", "Sorry")
    keys.follow("Grant")


@pytest.mark.slow
def test_from_the_first_run_to_a_members_request(server, browse, transactional_db):
    keys = Keyboard(page := browse(locale="en-US"))
    page.goto(f"{server.url}/setup/{setup_token()}/")
    set_up_a_class(keys)
    gallery = Gallery.objects.get()
    enrol_from_files(keys)
    add_to_the_timetable(keys, gallery)
    meeting, emmy = meeting_in(gallery, 0), enrolling(gallery, "Emmy", face=3).person
    mark_and_undo(keys, meeting)

    own = Keyboard(with_cookie(browse(), server, signed_in(emmy.user).cookie))
    own.page.goto(f"{server.url}/me/")
    own.follow("Contest the mark at Lecture")
    own.write("Reason", "I was there")
    own.follow("Send to the staff")
    answer_a_member(keys, emmy)
    assert register(meeting)["Emmy"] == "present"

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{server.url}/galleries/physics/reports/timesheet/")
    keys.reach(table := page.get_by_role("region", name="Timesheet"))
    keys.press("ArrowRight")
    expect(table).not_to_have_js_property("scrollLeft", 0)


def test_the_focus_stays_when_a_page_refreshes_itself(server, browse, gallery, owner):
    Key.issue(gallery, "Door", "kiosk", None)
    keys = Keyboard(page := with_cookie(browse(), server, owner.cookie))
    page.clock.install()
    for address, name in (("devices/", "Revoke"), ("reports/in/", "Print")):
        page.goto(server.url + gallery.get_absolute_url() + address)
        keys.reach(keys.control(name))
        before = keys.control(name).element_handle()
        page.clock.fast_forward(10_000)
        before.wait_for_element_state("hidden")
        expect(keys.control(name)).to_be_focused()


def test_at_a_kiosk_enter_after_the_pin_does_not_dismiss_the_greeting(server, browse, gallery):
    meeting, pin = meeting_in(gallery, 0), badges.issue(declining(gallery, "Grace"), None).pin
    cookie = f"faceweb_kiosk={Key.issue(gallery, 'Door', 'kiosk', None)}"
    keys = Keyboard(page := with_cookie(browse([faces.scene()]), server, cookie))
    page.clock.install()
    page.goto(f"{server.url}/kiosk/")
    keys.use("PIN or badge")
    keys.press("Escape")
    expect(keys.control("PIN or badge")).to_be_focused()
    keys.press("Enter")
    page.clock.pause_at(time.time() + 10)  # The greeting stays, however slow the machine.
    keys.type(pin)
    expect(page.locator("#greeting")).to_be_focused()
    keys.press("Enter")
    expect(page.locator("#keypad")).to_be_hidden()
    page.clock.run_for(3000)
    expect(keys.control("PIN or badge")).to_be_focused()  # for the next person
    assert register(meeting) == {"Grace": "present"}
