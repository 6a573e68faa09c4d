"""What people do in a browser, shared by the browser tests."""

from playwright.sync_api import expect

from tests import faces
from tests.conftest import PASSWORD


def clip(*people, shots=range(1, 11), frames=10):
    return [faces.scene(*(faces.head(person, shot) for person in people)) for shot in shots for _ in range(frames)]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).first.click()


def choose_in_menu(page, name):
    """Open the top bar's menu that holds this link or button, and press it."""
    menu = page.locator(".bar .menu", has=page.get_by_text(name, exact=True))
    menu.locator("summary").click()
    press(menu, name)


def choose_password(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)


def set_up(page, site):
    page.goto(site.setup_link)
    choose_password(page, "lecturer")
    press(page, "Create account")


def make_gallery(page, name):
    press(page, "Make a gallery")
    page.get_by_label("Name").fill(name)
    press(page, "Create gallery")


def wait_for_training(page, people):
    expect(page.locator(".figures div", has_text="Can be recognised").locator("dd")).to_have_text(str(people))
    expect(page.get_by_text("Ready", exact=True)).to_be_visible()


def enrol_at_the_webcam(page):
    press(page, "Start the camera")
    expect(page.locator("#shots li")).to_have_count(9, timeout=60_000)
    press(page, "Save photos")
