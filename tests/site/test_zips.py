"""ZIPs and workbooks that are damaged or unusually packed, and the space that a ZIP takes in the database."""

import io
import random
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from faceweb.core import zips
from faceweb.core.errors import RefusedError
from faceweb.enrolment import archive
from faceweb.enrolment.models import Draft, DraftPhoto
from faceweb.enrolment.roster_file import read_roster
from faceweb.people.models import Person
from faceweb.runtime import database, free_space
from tests import costly_files, faces

METHODS = {
    "stored": zipfile.ZIP_STORED,
    "deflate": zipfile.ZIP_DEFLATED,
    "bzip2": zipfile.ZIP_BZIP2,
    "LZMA": zipfile.ZIP_LZMA,
}
FILES = {"Zoë/a.jpg": b"a photo " * 20, "Bob/a.jpg": b"another photo " * 20}
PARTS = costly_files.workbook_parts(
    costly_files.row("id", "name") + '<row r="2"><c r="A2" s="0"><v>7</v></c><c r="B2" t="s"><v>0</v></c></row>',
    strings="<si><t>Ada</t></si>",
    styles='<numFmts><numFmt numFmtId="164" formatCode="000"/></numFmts><cellXfs><xf numFmtId="164"/></cellXfs>',
)


def upload(client, content):
    return client.post("/galleries/physics/import/", {"file": SimpleUploadedFile("photos.zip", content)})


def damaged_copies(whole, count):
    chance = random.Random(len(whole))
    for _ in range(count):
        damaged = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            place = chance.randrange(len(whole))
            patch = chance.choice([b"\0", b"\xff", b"\xff" * 4, b"9", chance.randbytes(1), chance.randbytes(2)])
            damaged[place : place + len(patch)] = patch
        yield bytes(damaged)


@pytest.mark.parametrize("method", METHODS)
def test_every_usual_packing_gives_the_same_bytes(method):
    files = {"empty": b"", "large": bytes(3 * 2**20) + random.Random(0).randbytes(2**20 + 1000) + b"end"}
    opened = zips.open_zip(io.BytesIO(costly_files.zipped(files, METHODS[method])))
    assert {entry.filename: b"".join(zips.chunks(opened, entry)) for entry in opened.infolist()} == files


@pytest.mark.parametrize("fault", ["LZMA data", "directory offset", "local name"])
def test_the_page_says_that_a_zip_is_damaged(owner, fault):
    content = bytearray(costly_files.zipped(FILES, zipfile.ZIP_LZMA))
    content[{"LZMA data": 49, "directory offset": -4, "local name": 32}[fault]] = 0xFF
    preview = upload(owner, bytes(content)).url
    archive.cut_portraits(Draft.objects.get().pk)
    assert "Zoë/a.jpg: It is damaged" in owner.get(preview).text


@pytest.mark.parametrize("method", METHODS)
def test_a_damaged_zip_gives_whole_files_or_a_reason(owner, gallery, method):
    outcomes = set()
    for content in damaged_copies(costly_files.zipped(FILES, METHODS[method]), 50):
        try:
            photos = archive.unpack(gallery, io.BytesIO(content), owner.user).photos.all()
        except RefusedError:
            outcomes.add("refused")
        else:
            assert all(photo.problem or bytes(photo.data) in FILES.values() for photo in photos)
            outcomes |= {"skipped" if photo.problem else "whole" for photo in photos}
    assert outcomes == {"refused", "skipped", "whole"}


@pytest.mark.parametrize("method", METHODS)
def test_a_damaged_workbook_gives_the_same_rows_or_a_refusal(method):
    outcomes = set()
    for content in damaged_copies(costly_files.zipped(PARTS, METHODS[method]), 500):
        try:
            outcomes.add(tuple((row.code, row.name) for row in read_roster(io.BytesIO(content))))
        except RefusedError:
            outcomes.add("refused")
    assert outcomes == {"refused", (("007", "Ada"),)}


@pytest.mark.parametrize("part", PARTS)
def test_damaged_xml_gives_rows_or_a_refusal(part):
    outcomes = set()
    for xml in damaged_copies(PARTS[part].encode(), 300):
        try:
            outcomes.add(len(read_roster(io.BytesIO(costly_files.zipped(PARTS | {part: xml})))))
        except RefusedError:
            outcomes.add("refused")
    assert outcomes == {"refused", 1}


def test_a_badly_encoded_name_costs_only_that_entry(owner):
    names = {"Ren#/a.jpg": 1, "Zo##/a.jpg": 2, "Bob/caf%.jpg": 3}
    content = costly_files.zipped({name: faces.photo(face).getvalue() for name, face in names.items()})
    for placeholder, raw in ((b"Ren#/", b"Ren\x82/"), (b"Zo##/", "Zoë/".encode()), (b"caf%.", b"caf\x82.")):
        content = content.replace(placeholder, raw)
    preview = upload(owner, content).url
    archive.cut_portraits(Draft.objects.get().pk)
    assert "a.jpg: Its name is in an old encoding" in owner.get(preview).text
    owner.post(preview, {"wording": "Signed forms"})
    assert [person.name for person in Person.objects.all()] == ["Bob", "Zoë"]


def test_a_backup_made_during_a_preview_can_be_restored(owner, tmp_path):
    upload(owner, costly_files.zipped({"Ann/a.jpg": faces.photo(1).getvalue()}))
    archive.cut_portraits(Draft.objects.get().pk)
    call_command("backup", tmp_path / "site.backup")
    call_command("restore", tmp_path / "site.backup", "--overwrite")
    assert not Draft.objects.exists()


def test_a_zip_with_an_endless_directory_or_path_is_refused(owner):
    assert "too many files" in upload(owner, costly_files.zipped({f"{n:0900}": b"" for n in range(9000)})).text
    assert "longer than 1,000" in upload(owner, costly_files.zipped({"a/" * 30_000 + "1.jpg": b""})).text


def test_a_zip_that_cannot_be_stored_whole_leaves_no_draft(owner, gallery, monkeypatch):
    save = DraftPhoto.save

    def fail_on_the_second(photo):
        if DraftPhoto.objects.exists():
            raise OSError("No space left on device")
        save(photo)

    monkeypatch.setattr(DraftPhoto, "save", fail_on_the_second)
    with pytest.raises(OSError, match="No space"):
        archive.unpack(gallery, io.BytesIO(costly_files.zipped(FILES)), owner.user)
    assert not Draft.objects.exists()


def megabytes_on_disk():
    path = Path(connection.settings_dict["NAME"])
    return sum(file.stat().st_size for file in path.parent.glob(f"{path.name}*")) / 2**20


if connection.vendor == "sqlite":  # PostgreSQL's autovacuum does this, in its own time.

    @pytest.mark.parametrize("site", ["as released", "rewritten"])
    @pytest.mark.parametrize("end", ["cancelled", "confirmed", "expired"])
    def test_the_database_shrinks_again_after_a_zip(owner, site, end):
        connection.connection.executescript("PRAGMA auto_vacuum=NONE; VACUUM")
        if site == "rewritten":
            free_space.enable()
        database.scrub()
        before = megabytes_on_disk()
        files = {f"{name}/a.jpg": faces.photo(1).getvalue() + bytes(10 * 2**20) for name in ("Ann", "Bob")}
        preview = upload(owner, costly_files.zipped(files)).url
        assert megabytes_on_disk() > before + 20
        if end == "cancelled":
            owner.post(preview, {"cancel": ""})
        elif end == "confirmed":
            archive.cut_portraits(Draft.objects.get().pk)
            owner.post(preview, {"wording": "Signed forms"})
        else:
            Draft.objects.all().delete()
            free_space.release()
        assert not Draft.objects.exists()
        assert megabytes_on_disk() < before + 1
