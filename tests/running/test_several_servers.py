"""The commands of docker/compose.yaml, as plain processes that share nothing but PostgreSQL and Redis."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests import faces
from tests.running.office import Office
from tests.served import Site, eventually

pytestmark = pytest.mark.servers


def test_two_web_processes_and_two_workers_act_as_one_site(shared, tmp_path):
    with Site(tmp_path / "a", **shared) as first, Site(tmp_path / "b", **shared) as second:
        for process in ("worker", "beat"):
            first.spawn(process)
        second.spawn("worker")
        first.serve("--no-worker"), second.serve("--no-worker")
        office = Office(first)
        with ThreadPoolExecutor() as pool:
            list(pool.map(office.enrol, ["Ada", "Alan", "Grace", "Edsger"], [1, 2, 3, 4]))
            office.wait_for_jobs()
            assert office.marks() == []
            with office.camera(first) as one, office.camera(second) as other:
                everyone = faces.scene(faces.head(1), faces.head(2), faces.head(3))
                assert list(pool.map(lambda camera: camera.wait_for(everyone, "mark"), (one, other))) == ["present"] * 2
                eventually(lambda: len(office.marks()) == 3)
                assert other.wait_for(faces.scene(faces.head(4)), "person") == "Edsger"
        assert (
            first.run("shell", "-v0", "-c", "print(MarkChange.objects.exclude(person__name='Edsger').count())") == "3"
        )


def test_a_backup_moves_a_site_from_sqlite_to_postgresql_and_back(site, shared, tmp_path):
    folder = faces.folder_of(tmp_path / "people", {"Ada": 1})
    site.run("import_photos", folder, "--gallery", "Physics", "--consent", "Yes")
    with Site(tmp_path / "large", **shared) as large, Site(tmp_path / "small", DATABASE_URL="", REDIS_URL="") as small:
        for source, target in ((site, large), (large, small)):
            source.run("backup", tmp_path / "site.backup")
            target.run("restore", tmp_path / "site.backup")
            assert target.run("identify", "--gallery", "Physics", folder / "Ada" / "1.jpg").endswith(": Ada")
            assert target.run("create_key", "--gallery", "Physics").startswith("fw_")
