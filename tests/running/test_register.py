"""The register on a phone."""

from playwright.sync_api import expect

from faceweb.schedule import meetings
from tests.conftest import add_person

PHONE = {"width": 390, "height": 800}
LONG_NAMES = ["Z" * 120, "Zz " * 40]
OVERFLOWING = """[...document.querySelectorAll("main :is(button, select, input, .button)")]
    .filter((control) => control.getBoundingClientRect().right > innerWidth).length
    + (document.documentElement.scrollWidth > innerWidth)"""


def test_a_phone_shows_people_at_once_and_marks_each_with_a_tap(gallery, owner, server, browse):
    people = [add_person(gallery, name) for name in ("Ada", "Alan", "Emmy", "Grace", "Lise", *LONG_NAMES)]
    meeting = meetings.start_unplanned(gallery, owner.user)
    page = browse(viewport=PHONE)
    page.context.add_cookies([{"name": "sessionid", "value": owner.session.session_key, "url": server.url}])
    page.goto(server.url + meeting.get_absolute_url())
    expect(page.get_by_role("button", name="Absent: Lise")).to_be_in_viewport(ratio=1)

    for name in ("Present: Ada", "Late: Ada", "Present: Ada", f"Late: {LONG_NAMES[0]}"):
        page.get_by_role("button", name=name).press("Enter")
        expect(page.get_by_role("button", name=name, pressed=True)).to_be_focused()
    assert set(meeting.marks.values_list("person", "status")) == {(people[0].pk, "present"), (people[5].pk, "late")}
    assert page.evaluate(OVERFLOWING) == 0

    page.context.set_offline(True)
    page.get_by_role("button", name="Present: Alan").click()
    expect(page.locator("#tap-problem")).to_contain_text("not saved")
