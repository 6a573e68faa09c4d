"""Periodic work really runs, and the site says so when it does not."""

import pytest
import requests
from playwright.sync_api import expect

from tests.running.office import Office
from tests.served import eventually

pytestmark = pytest.mark.slow

# The embedded worker, with a training that never ends, and a clock that is ten days ahead while a file exists.
STUCK_WORKER = """
import os, sys, time
from datetime import timedelta
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone
from faceweb.recognisers import training
true_now = timezone.now
timezone.now = lambda: true_now() + timedelta(days=10 * (settings.DATA_DIR / "ahead").exists())
training.fit = lambda *arguments: time.sleep(3600)
settings.PERIODIC_TASKS = {label: (path, 1) for label, (path, _) in settings.PERIODIC_TASKS.items()}
sys.stdin = open(os.pipe()[0])
call_command("worker", "--embedded")
"""
ALL_WELL = {"ready": True, "worker": True}


def test_meetings_close_during_a_long_training_and_after_the_clock_is_set_back(site):
    office = Office(site.serve("--no-worker"))
    (site.data / "ahead").touch()
    worker = site.spawn("shell", "-v0", "-c", STUCK_WORKER)
    office.call("POST", "jobs")
    try:
        eventually(lambda: "running" in office.job_states())
        assert not office.health()["worker"]  # Signs of life from the future do not count.
        (site.data / "ahead").unlink()
        office.call("POST", "meetings")
        site.run("shell", "-v0", "-c", "Meeting.objects.update(ends=Meeting.objects.get().starts)")
        is_open = "print(Meeting.objects.get().state == 'open')"
        eventually(lambda: site.run("shell", "-v0", "-c", is_open) == "False")
        eventually(lambda: office.health() == ALL_WELL)
        assert office.job_states() <= {"queued", "running"}
    finally:
        worker.kill()


def test_health_needs_both_the_worker_and_the_scheduler_and_they_write_no_files_where_they_start(site, tmp_path):
    def health(query=""):
        return requests.get(f"{site.url}/healthz{query}")

    (tmp_path / "start").mkdir()
    site.command[:0] = ["env", "--chdir", str(tmp_path / "start")]
    site.serve("--no-worker").spawn("worker")
    eventually(lambda: "Training and ZIP imports" not in health().json()["late"])
    assert (health().status_code, health("?strict").status_code) == (200, 503)
    assert (health().json()["worker"], "Closing meetings" in health().json()["late"]) == (False, True)
    site.spawn("beat")
    eventually(lambda: health().json() == ALL_WELL)
    assert health("?strict").status_code == 200
    assert list((tmp_path / "start").iterdir()) == []


def test_an_open_status_page_says_when_it_is_out_of_date(site, browse):
    office = Office(site.serve("--no-worker"))
    site.run("shell", "-v0", "-c", "User.objects.update(is_superuser=True)")
    page = browse()
    page.context.add_cookies([{"name": "sessionid", "value": office.cookie.partition("=")[2], "url": site.url}])
    page.clock.install()
    page.goto(f"{site.url}/status/")
    expect(page.get_by_text("The scheduler is not running")).to_be_visible()

    def warns():
        page.clock.run_for(5000)
        page.wait_for_timeout(200)
        return page.get_by_text("This page is out of date").is_visible()

    assert not warns()
    for code in (502, 200):
        page.route("**/status/", lambda route, _, code=code: route.fulfill(status=code, body="A proxy's page"))
        eventually(warns)
        page.unroute("**/status/")
        eventually(lambda: not warns())
    site.server.kill()
    eventually(warns)
    expect(page.get_by_text("Workers running")).to_be_visible()
