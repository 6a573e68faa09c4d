"""A site and a backup that the first release wrote open whole, on either database."""

import csv
import json
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from tests import faces, released
from tests.databases import new_database
from tests.served import Browser, Site

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
HOME = "/galleries/physics"
STAFF_ADMIN_PAGES = [
    *("galleries/gallery", "galleries/gallery/1/change", "galleries/membership", "people/person"),
    *("people/person/1/change", "recognisers/modelversion", "recognisers/job"),
]


@dataclass(frozen=True)
class Written:
    data: Path
    backup: Path
    records: dict


def write_with_first_release(folder, database_url=""):
    source = released.unpack(folder / "source")
    site = Site(folder / "data", PYTHONPATH=str(source), DATABASE_URL=database_url, REDIS_URL="")
    site.run("migrate")
    released.call(site, HERE / "first_release.py", "write", str(folder / "records.json"))
    site.run("backup", folder / "site.backup")
    return Written(site.data, folder / "site.backup", json.loads((folder / "records.json").read_text()))


@pytest.fixture
def database(request):
    """Call it for the address of an empty database of the test's kind."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(new_database()) if request.param == "postgresql" else ""


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgresql", marks=pytest.mark.servers)], indirect=True)
def test_a_site_and_its_backup_open_whole(database, tmp_path):
    url = database()
    old = write_with_first_release(tmp_path, url)
    check_that_all_kinds_were_written(old.records)

    with Site(old.data, DATABASE_URL=url, REDIS_URL="") as site:
        site.serve("--no-worker")
        staff = Browser(site, f"sessionid={old.records['session']}")
        check_exports(staff, old.records["exports"])
        check_credentials(site, staff, old.records)
        check_marks(site, old.records)
        migrated = json.loads(released.call(site, HERE / "upgraded.py", "tables"))

    with Site(tmp_path / "restored", DATABASE_URL=database(), REDIS_URL="") as site:
        site.run("restore", old.backup)
        assert json.loads(released.call(site, HERE / "upgraded.py", "tables")) == migrated  # These are new tables.
        session = released.call(site, HERE / "upgraded.py", "sign_in")  # Sessions are never restored.
        staff = Browser(site.serve("--no-worker"), f"sessionid={session}")
        check_exports(staff, old.records["exports"])
        check_credentials(site, staff, old.records)
        check_marks(site, old.records)


def check_that_all_kinds_were_written(old):
    assert {mark[2] for mark in old["marks"]} == {"present", "late", "excused", "absent"}
    assert {mark[3] for mark in old["marks"]} == {"camera", "kiosk", "remote", "photo", "hand", "api", "close"}
    assert set(old["phases"].values()) == {"open", "upcoming", "to confirm", "not taken", "closed", "cancelled"}


def check_marks(site, old):
    stages = json.loads(released.call(site, HERE / "upgraded.py", "report"))
    opened = stages["opened"]
    assert opened["marks"] == old["marks"]
    assert opened["changes"] == old["changes"]
    assert stages["judged again"] == opened
    assert stages["without sightings"] == opened
    # What counts as held has changed for two: one where the only visitor was excused, and one where nobody was seen.
    phases = [(was, opened["phases"][meeting]) for meeting, was in old["phases"].items()]
    assert [(was, now) for was, now in phases if was != now] == [("not taken", "closed"), ("to confirm", "not taken")]
    assert opened["causes"] == [
        ["Lecture", "on_day_off"],
        ["Lecture", "cancelled_by_hand"],
        ["Seminar", "cancelled_by_hand"],
        ["Seminar", "on_day_off"],
        ["Seminar", "off_timetable"],
    ]


def rows_of(text):
    return [tuple(row) for row in csv.reader(text.splitlines())]


def check_exports(staff, exports):
    old_marks, old_hours = (rows_of(exports[f"{HOME}/{table}.csv"]) for table in ("marks", "hours"))
    marks, hours = (rows_of(staff.get(f"{HOME}/{t}.csv").content.decode("utf-8-sig")) for t in ("marks", "hours"))
    assert marks[0] == old_marks[0]
    # Tutorials and seminars have only marks made in advance, so they were not held.
    held = {row for row in old_marks if row[1] not in ("Tutorial", "Seminar")}
    differences = held ^ set(marks)
    assert {row[5] for row in differences} == {"not marked"}
    assert len({row[2] for row in differences}) == 2  # the same two meetings as in `check_marks`
    # People marked by hand are now listed too, with no times.
    assert {row[:6] for row in hours if row[3]} == set(old_hours)


def check_credentials(site, staff, old):
    for page in STAFF_ADMIN_PAGES:
        response = staff.get(f"/admin/{page}/")
        assert (response.status_code, response.history) == (200, []), page
    assert staff.get("/admin/accounts/user/").status_code == 403

    program = {"Authorization": f"Bearer {old['key']}"}
    address, photo = f"{site.url}/api/v1{HOME}/identify/", {"photo": ("ada.jpg", faces.photo(1, 8).getvalue())}

    def who():
        [face] = requests.post(address, headers=program, files=photo, timeout=60).json()["faces"]
        return face["person"]

    # The first release's model names look-alike strangers, so it is set aside until a worker has replaced it.
    assert who() is None
    assert "Nobody is named until" in staff.get(f"{HOME}/").text
    released.call(site, HERE / "upgraded.py", "do_a_workers_round")
    assert who() == "Ada Lovelace"

    tablet, ada = f"faceweb_kiosk={old['kiosk']}", faces.scene(faces.head(1, 8))
    assert "/ws/v1/kiosk/" in Browser(site, tablet).get("/kiosk/").text
    for path in ("galleries/physics", "kiosk"):
        with site.camera(path, cookie=tablet) as kiosk:
            assert kiosk.wait_for(ada, "challenge")
