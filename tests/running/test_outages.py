"""A member whom the camera named is never absent because the database could not take it."""

import resource
from contextlib import contextmanager

import psutil
import pytest

from tests import faces
from tests.running.office import Office
from tests.running.test_faults import database_locked
from tests.served import eventually

pytestmark = pytest.mark.slow

ADA, ALAN, NOBODY = faces.scene(faces.head(1)), faces.scene(faces.head(2)), faces.scene()
END_IT = """
from faceweb.attendance.marks import follow_the_clock
meeting = Meeting.objects.get()
meeting.coverage.create(since=meeting.starts - timezone.timedelta(minutes=5), until=meeting.starts)  # It ran earlier.
Meeting.objects.update(ends=timezone.now())
follow_the_clock()
print(Meeting.objects.get().phase, *Mark.objects.order_by("person").values_list("status", flat=True))
"""
# SQLite gives up on a lock after one second here, where it would after thirty.
IMPATIENT = """
from faceweb import settings
settings.SQLITE["OPTIONS"]["timeout"] = 1
from faceweb.cli import main
main()
"""


@pytest.fixture
def office(site):
    site.command[1:] = ["-c", IMPATIENT]
    office = Office(site.serve("--no-worker"))
    for name, face in (("Ada", 1), ("Alan", 2), ("Grace", 3)):
        office.enrol(name, face)
    site.run("shell", "-c", "from faceweb.recognisers import jobs; jobs.finish(Gallery.objects.get())")
    office.marks()
    return office


@contextmanager
def disk_full(site):
    server = psutil.Process(site.server.pid)
    server.rlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    yield
    server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))


def end_the_meeting(site):
    return site.run("shell", "-v0", "-c", "from django.utils import timezone" + END_IT)


@pytest.mark.parametrize("outage", [disk_full, database_locked])
def test_what_was_seen_is_written_later_and_the_camera_is_told(office, outage):
    with outage(office.site), office.camera() as camera:
        assert camera.wait_for(ADA, "person") == "Ada"
        assert "cannot save" in eventually(lambda: camera.show(NOBODY).get("warning"))
    eventually(lambda: office.marks() == ["Ada"])
    with office.camera() as camera:
        assert "warning" not in camera.show(NOBODY)
    assert end_the_meeting(office.site) == "closed present absent absent"


def test_if_the_server_dies_with_something_unwritten_nobody_is_absent(office):
    with office.camera() as camera:
        camera.wait_for(ADA, "mark")
        with database_locked(office.site):
            assert camera.wait_for(ALAN, "person") == "Alan"
            office.site.server.kill()
            office.site.server.wait()
    assert end_the_meeting(office.site) == "to confirm present"
