"""Each fault, on one machine and on PostgreSQL with Redis."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
import pytest
from websockets.exceptions import ConnectionClosed

from tests import faces
from tests.running.office import Office
from tests.served import Site, eventually

pytestmark = pytest.mark.slow

ADA = faces.scene(faces.head(1))
# Copies of one photo, enough to keep the worker busy for some seconds.
LONG_TRAINING = """
from faceweb.recognisers import jobs
photo = Photo.objects.first()
Photo.objects.bulk_create(Photo(person=photo.person, source=n, jpeg=photo.jpeg, box=photo.box) for n in range(600))
jobs.request(Gallery.objects.get().pk)
"""


@pytest.fixture(params=["embedded", pytest.param("redis", marks=pytest.mark.servers)])
def office(request, tmp_path, template):
    settings = request.getfixturevalue("shared") if request.param == "redis" else {"DATABASE_URL": "", "REDIS_URL": ""}
    with Site(template.data_folder(tmp_path / "data"), **settings) as site:
        office = Office(site.serve())
        office.enrol("Ada", 1)
        office.wait_for_jobs()
        office.marks()
        yield office


def test_the_worker_is_killed_in_training(office):
    office.site.spawn("shell", "-v0", "-c", LONG_TRAINING)
    eventually(lambda: any(0 < job["done"] < job["total"] for job in office.call("GET", "jobs")["results"]))
    office.site.workers()[0].kill()
    with office.camera() as camera:
        assert camera.wait_for(ADA, "person") == "Ada"
    office.wait_for_jobs()
    assert office.site.run("shell", "-v0", "-c", "print(ModelVersion.objects.get(in_use=True).photo_count)") == "603"


def test_the_server_is_killed_in_a_meeting(office):
    with office.camera() as camera:
        camera.wait_for(ADA, "mark")
        office.enrol("Alan", 2)
        office.site.server.kill()
        with pytest.raises(ConnectionClosed):
            camera.film([ADA] * 100)
    office.site.server.wait()
    office.site.serve()
    assert office.marks() == ["Ada"]
    with office.camera() as camera:
        assert camera.wait_for(faces.scene(faces.head(2)), "mark", seconds=60) == "present"


@contextmanager
def broker_away(office, request):
    if office.site.environment["REDIS_URL"]:
        request.getfixturevalue("redis").stop()
        yield
        request.getfixturevalue("redis").start()
    else:
        with closing(sqlite3.connect(office.site.data / "broker.sqlite3", timeout=30)) as broker:
            broker.execute("BEGIN EXCLUSIVE")
            yield


def test_the_broker_goes_away_and_comes_back(office, request):
    with broker_away(office, request):
        office.enrol("Alan", 2)
        assert "queued" in office.job_states()
    office.wait_for_jobs()
    with office.camera() as camera:
        assert camera.wait_for(faces.scene(faces.head(2)), "person") == "Alan"


@pytest.mark.parametrize("office", ["embedded"], indirect=True)
def test_a_damaged_broker_file_is_replaced_while_the_site_runs(office):
    [worker] = office.site.workers()
    with (office.site.data / "broker.sqlite3").open("r+b") as file:
        file.write(b"damage" * 2000)
    office.enrol("Alan", 2, shots=[1])
    office.wait_for_jobs()
    assert "is being replaced" in office.site.log.read_text()
    assert office.site.workers() == [worker]


@pytest.mark.servers
@pytest.mark.parametrize("office", ["redis"], indirect=True)
def test_uploads_go_on_while_redis_is_frozen(office, redis):
    with redis.frozen():
        office.enrol("Alan", 2)
        assert "queued" in office.job_states()
    office.wait_for_jobs()


@contextmanager
def database_locked(site):
    if url := site.environment["DATABASE_URL"]:
        with psycopg.connect(url) as database:
            database.execute("LOCK attendance_mark IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(site.data / "faceweb.sqlite3", timeout=30)) as database:
            database.execute("BEGIN IMMEDIATE")
            yield


def test_while_the_database_is_locked_frames_flow_and_nobody_is_told_that_they_are_checked_in(office):
    with office.camera() as camera:
        with database_locked(office.site):
            seen = camera.film([ADA] * 100)
            assert (seen[-1]["person"], any("mark" in face for face in seen)) == ("Ada", False)
        assert camera.wait_for(ADA, "mark") == "present"
    assert office.marks() == ["Ada"]


@pytest.mark.servers
@pytest.mark.parametrize("office", ["redis"], indirect=True)
def test_postgresql_drops_every_connection_as_in_a_restart(office):
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    with office.camera() as camera:
        camera.wait_for(ADA, "mark")
        office.enrol("Alan", 2)
        with psycopg.connect(office.site.environment["DATABASE_URL"]) as database:
            assert database.execute(f"SELECT pg_terminate_backend(pid) {others}").fetchall()
        assert camera.wait_for(faces.scene(faces.head(2)), "mark", seconds=60) == "present"
    assert office.marks() == ["Alan", "Ada"]
