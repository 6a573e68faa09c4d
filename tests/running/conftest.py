import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from recognition.images import to_jpeg
from tests.player import NO_BACKGROUND_TRAFFIC
from tests.running.services import Redis
from tests.served import Site

expect.set_options(timeout=40_000)


@pytest.fixture
def site(tmp_path, template):
    """An empty site with a SQLite database of its own."""
    with Site(template.data_folder(tmp_path / "data"), DATABASE_URL="", REDIS_URL="") as empty:
        yield empty


@pytest.fixture
def new_site(tmp_path):
    """One that has never been started, and so has no database yet."""
    with Site(tmp_path / "data", DATABASE_URL="", REDIS_URL="") as new:
        yield new


@pytest.fixture
def browse(tmp_path):
    """Opens Chromium with a webcam that shows the given frames, at 30 a second, over and over.

    With `home`, it trusts the certificates that are installed in that folder, and makes no exception for others.
    """
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    path = os.environ.get("FACEWEB_TEST_BROWSER", path)
    if not path:
        pytest.skip("Install Chromium, or set FACEWEB_TEST_BROWSER.")
    # It takes a quarter less CPU, but has neither a store of certificates nor prompts for permission.
    shell = os.environ.get("FACEWEB_TEST_BROWSER") or shutil.which("chromium-headless-shell") or path
    faults, browsers = [], []

    def open_page(frames=(), like=None, flags=("--use-fake-ui-for-media-stream",), home=None, **options):
        program = shell if not home and "--use-fake-ui-for-media-stream" in flags else path
        flags = [*NO_BACKGROUND_TRAFFIC, *flags]
        if frames:
            clip = tmp_path / f"clip-{len(browsers)}.mjpeg"
            clip.write_bytes(b"".join(map(to_jpeg, frames)))
            flags += ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={clip}"]
        environment = {**os.environ, "HOME": str(home)} if home else None
        browsers.append(playwright.chromium.launch(executable_path=program, args=flags, env=environment))
        state = like.context.storage_state() if like else None
        page = browsers[-1].new_context(storage_state=state, ignore_https_errors=not home, **options).new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", lambda dialog: dialog.accept())
        return page

    with sync_playwright() as playwright:
        yield open_page
        for browser in browsers:
            browser.close()
    assert faults == []


@pytest.fixture
def redis():
    server = Redis()
    server.start()
    yield server
    server.stop()


@pytest.fixture
def shared(redis, template):
    """The settings that several servers have in common."""
    with template.postgresql() as url:
        yield {"DATABASE_URL": url, "REDIS_URL": redis.url, "FACEWEB_SECRET_KEY": "a key for tests alone, " * 3}
