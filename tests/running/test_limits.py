"""Input past a limit is refused by a process that has too little memory and time to take it in."""

import sys
import zipfile

import PIL.Image

from tests.served import Site

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from faceweb.cli import main
main()
"""
UNPACK = """
from faceweb.enrolment import archive
archive.unpack(Gallery.objects.get(), open("{}", "rb"), None)
"""


def bomb(path, name, megabytes):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open(name, "w") as entry:
        for _ in range(megabytes):
            entry.write(bytes(2**20))
    return path


def test_oversized_photos_rosters_and_zips(tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\n1,Ada\n")
    (tmp_path / "rows.csv").write_text("id,name\n" + "1,a\n" * 2_500_000)
    PIL.Image.new("1", (14_000, 14_000)).save(tmp_path / "pixels.png")
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(8 * 2**30)
    site = Site(tmp_path / "data", [sys.executable, "-c", CAPPED], DATABASE_URL="", FACEWEB_MAX_UPLOAD_MB="100")
    gallery = ("--gallery", "Physics")
    site.run("import_people", tmp_path / "roster.csv", *gallery)
    zipped = bomb(tmp_path / "sheet.xlsx", "xl/sharedStrings.xml", 500)
    for words, cause in (
        (["identify", *gallery, tmp_path / "pixels.png"], "more than 120 megapixels"),
        (["identify", *gallery, tmp_path / "huge"], "larger than 64 MB"),
        (["import_people", tmp_path / "huge", *gallery], "larger than 10 MB"),
        (["import_people", tmp_path / "rows.csv", *gallery], "more than 20,000 rows"),
        (["import_people", zipped, *gallery], "unpacks to more than 100 MB"),
        (["shell", "-c", UNPACK.format(zipped)], "unpacks to more than 400 MB"),
    ):
        done = site.attempt(*words)
        assert (done.returncode, cause in done.stdout + done.stderr) == (1, True), done.stderr
