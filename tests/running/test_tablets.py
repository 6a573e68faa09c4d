"""What tablets need: a screen that stays on, and nothing that their older browsers lack."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.running.steps import clip, press

STATIC = Path(__file__).parents[2] / "static"
# Each is newer than one of the oldest browsers in docs/network.md.
TOO_NEW = re.compile(
    r"light-dark\(#|color-mix\(|@container|AbortSignal\.(timeout|any)|\.(toSorted|toReversed|toSpliced|groupBy)\("
    r"|Promise\.withResolvers|Array\.fromAsync|\(\?<[=!]"
)
# As in WebKit: only a request that is made during a tap is granted.
STRICT_WAKE_LOCK = """
window.locks = [];
Object.defineProperty(navigator, "wakeLock", { value: { async request() {
  if (window.event?.type !== "click") throw new DOMException("Permission was denied", "NotAllowedError");
  locks.push({ released: false, async release() { this.released = true; } });
  return locks.at(-1);
} } });
"""
HELD = "locks.filter((lock) => !lock.released).length"


def test_the_screen_stays_on_after_a_tap_for_as_long_as_the_camera_runs(server, gallery, browse):
    page = browse(clip(1, shots=[1]))
    page.add_init_script(STRICT_WAKE_LOCK)
    page.goto(f"{server.url}/try/")
    page.locator("h1").click()
    assert page.evaluate(HELD) == 0
    press(page, "Start the camera")
    expect(page.locator("#figures")).to_contain_text("frames a second")
    assert page.evaluate(HELD) == 1

    page.evaluate("locks[0].release(); document.dispatchEvent(new Event('visibilitychange'))")
    assert page.evaluate(HELD) == 0
    page.locator("h1").dblclick()
    assert page.evaluate(HELD) == 1

    page.evaluate("document.getElementById('video').srcObject.getTracks()[0].dispatchEvent(new Event('ended'))")
    assert page.evaluate(HELD) == 0


def test_colours_follow_the_scheme_and_a_kiosk_is_always_dark(server, gallery, browse):
    light, dark = "rgb(255, 255, 255)", "rgb(27, 33, 31)"
    page = browse()
    page.goto(f"{server.url}/sign-in/")
    for scheme, media, colour in (("dark", "screen", dark), ("dark", "print", light), ("light", "screen", light)):
        page.emulate_media(color_scheme=scheme, media=media)
        expect(page.locator(".card")).to_have_css("background-color", colour)
    page.evaluate("document.body.classList.add('kiosk')")
    expect(page.locator(".card")).to_have_css("background-color", dark)


@pytest.mark.parametrize("kind", ["js", "css"])
def test_nothing_is_used_that_the_oldest_browsers_lack(kind):
    files = list(STATIC.rglob(f"*.{kind}"))
    assert files
    assert [(file.name, found[0]) for file in files for found in TOO_NEW.finditer(file.read_text())] == []
