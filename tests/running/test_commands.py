import json
import sqlite3
from contextlib import closing

import cv2
import pytest

from tests import faces
from tests.served import Site


def identified(site, *paths):
    return [json.loads(line) for line in site.run("identify", "--gallery", "Physics", "--json", *paths).splitlines()]


def test_import_and_identify_on_an_empty_data_folder(new_site, tmp_path):
    folder = faces.folder_of(tmp_path / "people", {"Zoë 张": 1, "Alan": 2}, range(1, 9))
    (folder / "Alan" / "notes.txt").write_text("not a photo")
    (folder / "Alan" / ".DS_Store").write_text("clutter")
    importing = ("import_photos", folder, "--gallery", "Physics", "--consent", "Signed forms")
    first = new_site.attempt(*importing)
    assert (first.returncode, first.stdout[:15], first.stderr.count("Skipped")) == (0, "16 photos added", 1)
    assert new_site.run(*importing) == "0 photos added to Physics; 16 were there already."

    visitors = faces.folder_of(tmp_path / "visitors", {"a": 1, "b": 7}, [8])
    member, stranger, missing = identified(new_site, visitors, "gone.jpg")
    assert (member["file"], member["faces"][0]["person"]) == (str(visitors / "a" / "8.jpg"), "Zoë 张")
    assert stranger["faces"][0]["person"] is None
    assert stranger["faces"][0]["nearest"] in ("Zoë 张", "Alan")
    assert (missing["faces"], missing["error"]) == ([], "The file cannot be opened: No such file or directory.")

    video = cv2.VideoWriter(str(tmp_path / "turn.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480))
    for shot in (1, 1, 1, 6, 6, 6, 1, 1, 5, 5, 5):
        video.write(faces.scene(faces.head(1, shot)))
    video.release()
    seen = [
        (line["frame"], face["track"], face["person"], face["live"])
        for line in identified(new_site, tmp_path / "turn.avi")
        for face in line["faces"]
    ]
    assert (seen[1], seen[-1]) == ((1, 1, "Zoë 张", False), (10, 1, "Zoë 张", True))
    assert new_site.run("shell", "-v0", "-c", "print(Sighting.objects.count())") == "0"


def test_a_command_that_can_do_nothing_says_why_and_fails(site, tmp_path):
    folder = faces.folder_of(tmp_path / "people", {"Sam": 1}, [1])
    (tmp_path / "roster.csv").write_text("id,name\n2,Sam\n10,Sam\n")
    site.run("import_people", tmp_path / "roster.csv", "--gallery", "Physics")
    assert site.run("export_people", "--gallery", "Physics").splitlines() == ["id,name,email", "10,Sam,", "2,Sam,"]
    for words, cause in (
        (["create_key", "--gallery", "Nowhere"], "no gallery called"),
        (["identify", "--gallery", "Physics", "gone.jpg"], "No file could be read"),
        (["import_photos", folder, "--gallery", "Physics", "--consent", "Yes"], "ambiguous"),
        (["import_photos", folder, "--gallery", "New", "--consent", "Yes", "--method", "sface"], "needs its weights"),
        (["erase_person", "Sam", "--yes"], "Several people"),
        (["erase_person", "10"], "Add --yes"),
        (["backup", tmp_path / "roster.csv"], "is not a FaceWeb backup"),
    ):
        done = site.attempt(*words)
        assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (1, True, False), done.stderr


def test_evaluate_prints_rates_and_writes_a_report(site, tmp_path):
    folder = faces.folder_of(tmp_path / "people", {f"<{number}>": number for number in range(1, 7)})
    header, row = site.run("evaluate", folder, "--method", "builtin", "--report", tmp_path / "report.html").splitlines()
    assert "strangers %" in header
    assert row.split()[:3] == ["builtin", "100.0", "100.0"]
    report = (tmp_path / "report.html").read_text()
    assert (report.count("data:image/svg"), report.count("data:image/jpeg"), "<1>" in report) == (1, 16, False)


def test_wrong_settings_are_explained_and_the_production_ones_are_clean(site):
    for name, value in (("FACEWEB_MAX_GUESTS", "four"), ("FACEWEB_TIME_ZONE", "Paris"), ("FACEWEB_TRY_PAGE", "ture")):
        assert Site(site.data, **{name: value}).attempt("check").stderr.startswith(f"{name} must be")
    site.environment |= {"FACEWEB_URL": "faces.example.org"}
    assert "FACEWEB_URL must be" in site.attempt("serve", "--port", "0").stderr
    site.environment |= {"FACEWEB_URL": "https://faces.example.org"}
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING")


@pytest.mark.slow
def test_a_failed_migration_leaves_its_copy_and_a_good_one_removes_it(new_site):
    new_site.run("migrate", "people", "-v0")
    with closing(sqlite3.connect(new_site.data / "faceweb.sqlite3")) as database:
        database.execute("CREATE TABLE galleries_gallery (obstacle)")
        assert new_site.attempt("export_people", "--gallery", "Physics").returncode == 1
        assert (new_site.data / "before-upgrade.sqlite3").stat().st_size > 0
        database.execute("DROP TABLE galleries_gallery")
    assert "no gallery called" in new_site.attempt("export_people", "--gallery", "Physics").stderr
    assert not (new_site.data / "before-upgrade.sqlite3").exists()
