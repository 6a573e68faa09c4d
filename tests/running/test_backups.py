"""Damaged databases and interrupted commands. Only SQLite has a file that we can damage."""

import io
import os
import shutil
import signal
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from faceweb.devices.models import Key
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.privacy import backups, damage, retention, scratch
from faceweb.privacy.erasure import erase
from faceweb.privacy.models import Erasure
from faceweb.privacy.salvage import salvage_decisions
from tests.conftest import add_person
from tests.served import eventually

PAGE = damage.PAGE_SIZE


@pytest.fixture
def file(gallery, site, settings):
    """The test and `site` share a SQLite copy of the test database, so that damage spoils no other test."""
    settings.DATA_DIR, path = site.data, site.data / "faceweb.sqlite3"
    backups._copy_site(path)
    with backups._opened(path, "default", settings.SQLITE["OPTIONS"]):
        yield path


@pytest.fixture
def backup(gallery, file, tmp_path):
    """Since it was made, Ada was erased, Alan withdrew and a key was revoked."""
    ada, alan, _ = (add_person(gallery, name) for name in ("Ada Lovelace", "Alan", "Grace"))
    alan.record_consent(ConsentState.GIVEN, "Yes.", None, Consent.How.STAFF)
    Key.issue(gallery, "Door", "kiosk", None)
    call_command("backup", tmp_path / "site.backup")
    erase(ada, None)
    alan.record_consent(ConsentState.WITHDRAWN, "No.", None, Consent.How.SELF)
    Key.objects.get().revoke(None)
    connection.close()
    return tmp_path / "site.backup"


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def spoil_table(path, name):
    with closing(sqlite3.connect(path)) as database:
        [page] = database.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()
    overwrite(path, (page - 1) * PAGE, b"\xff" * PAGE)


def restore(backup):
    said = io.StringIO()
    call_command("restore", backup, "--overwrite", stderr=said)
    return said.getvalue()


def decisions():
    return dict(Person.objects.values_list("name", "consent")), bool(Key.objects.get().revoked)


ALL_KEPT = ({"Alan": "withdrawn", "Grace": "not asked"}, True)
DAMAGE = {
    "first page gone": lambda path: overwrite(path, 0, bytes(PAGE)),
    "a table's page": lambda path: spoil_table(path, "django_session"),
    "cut short": lambda path: os.truncate(path, path.stat().st_size - 2 * PAGE),
    "garbled text": lambda path: overwrite(path, path.read_bytes().index(b"Door"), b"\xff"),
}


def test_a_damaged_or_emptied_database_never_replaces_a_good_backup(file, backup):
    good, sound = backup.read_bytes(), file.read_bytes()
    for spoil, words in [*((each, "is damaged") for each in DAMAGE.values()), (Path.unlink, "site is empty")]:
        connection.close()
        file.write_bytes(sound)
        spoil(file)
        with pytest.raises(CommandError, match=words):
            call_command("backup", backup)
        assert backup.read_bytes() == good
    assert list(backup.parent.glob(".*")) == []


def test_a_restore_over_a_database_without_its_first_page_keeps_every_decision(file, backup, tmp_path):
    DAMAGE["first page gone"](file)
    damaged = file.read_bytes()
    (tmp_path / "empty").touch()
    with pytest.raises(CommandError, match="Add --overwrite"):
        call_command("restore", backup)
    with pytest.raises(CommandError, match="not a FaceWeb backup"):
        restore(tmp_path / "empty")
    assert file.read_bytes() == damaged
    assert "were read and still hold" in restore(backup)
    assert decisions() == ALL_KEPT
    assert damage.is_sound(file)
    assert b"Lovelace" not in b"".join(path.read_bytes() for path in file.parent.glob("*.sqlite3*"))


def test_a_restore_keeps_what_it_can_read_and_names_what_it_cannot(file, backup):
    spoil_table(file, Erasure._meta.db_table)
    spoil_table(file, Person._meta.db_table)
    DAMAGE["cut short"](file)
    said = restore(backup)
    assert ("Erase them again" in said, "Revoked keys" in said) == (True, False)
    assert decisions() == (ALL_KEPT[0] | {"Ada Lovelace": "not asked"}, True)


def test_a_restore_that_cannot_read_the_erasures_says_who_is_back(file, backup):
    spoil_table(file, Erasure._meta.db_table)
    assert restore(backup).endswith(f"probably erased: {Person.objects.get(name='Ada Lovelace').code}\n")


def test_a_connection_that_stays_open_loses_nothing_and_goes_on_with_the_restored_data(file, backup):
    """As a running server's does. Its latest decision is only in the log."""
    spoil_table(file, "django_session")
    with closing(sqlite3.connect(file, isolation_level=None)) as server:
        server.execute("UPDATE people_person SET consent = 'declined' WHERE name = 'Grace'")
        restore(backup)
        assert server.execute("SELECT count(*) FROM django_session").fetchone() == (0,)
        server.execute("UPDATE people_person SET name = 'Turing' WHERE name = 'Alan'")
    assert decisions() == ({"Turing": "withdrawn", "Grace": "declined"}, True)
    assert damage.is_sound(file)


def test_rows_behind_a_damaged_page_are_read_also_under_the_first_releases_table_names(file, backup):
    Erasure.objects.bulk_create(Erasure(person=f"{number:032x}") for number in range(1, 500))
    connection.close()
    with closing(sqlite3.connect(file)) as database:
        database.executescript("""
            ALTER TABLE devices_key RENAME TO galleries_key;
            DROP TABLE privacy_erasurerequest;
            DELETE FROM django_migrations WHERE app = 'privacy' AND name != '0001_initial';
        """)
    overwrite(file, file.read_bytes().index(f"{200:032x}2".encode()) // PAGE * PAGE, bytes(PAGE))
    with closing(sqlite3.connect(file)) as database:
        rows, lost = salvage_decisions(damage.Remains(database))
    assert (400 < len(rows[Erasure]) < 500, rows[Erasure][-1]["person"].int) == (True, 499)
    assert ([text.split(":")[0] for text in lost], len(rows[Key])) == (["Erasures"], 1)


def test_a_backup_with_a_damaged_index_still_restores(file, backup, tmp_path):
    """The first release could make one."""
    copy = Path(shutil.copy(file, tmp_path / "copy"))
    overwrite(copy, copy.read_bytes().index(b"Grace"), b"T")
    assert not damage.is_sound(copy)
    with zipfile.ZipFile(backup, "w") as archive:
        archive.write(copy, backups.ENTRY)
    restore(backup)
    assert (Person.objects.count(), damage.is_sound(file)) == (2, True)


def interrupt(site, words, folder, number):
    """Stop a command while its folder holds a copy of the data. Our write lock keeps it from finishing first."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as writer:
        writer.execute("BEGIN IMMEDIATE")
        process = site.spawn(*words)
        eventually(lambda: list(folder.glob(f"*{scratch.SUFFIX}/*.sqlite3")), 60)
        scratch.remove_abandoned()
        assert list(folder.glob(f"*{scratch.SUFFIX}"))
        process.send_signal(number)
    assert process.wait(60) != 0
    assert "Traceback" not in site.log.read_text()
    return list(folder.glob(f"*{scratch.SUFFIX}"))


def test_an_interrupted_backup_or_restore_leaves_no_copy(gallery, file, site, tmp_path):
    target = tmp_path / "site.backup"
    call_command("backup", target)
    good = target.read_bytes()
    add_person(gallery, "Later")
    saving, restoring = ["backup", target], ["restore", target, "--overwrite"]
    assert not interrupt(site, saving, tmp_path, signal.SIGTERM)
    assert not interrupt(site, restoring, site.data, signal.SIGINT)
    [left] = interrupt(site, restoring, site.data, signal.SIGKILL)
    retention.enforce()
    assert not left.exists()
    [left] = interrupt(site, saving, tmp_path, signal.SIGKILL)
    site.run("help")
    assert not left.exists()
    assert (target.read_bytes(), Person.objects.get().name) == (good, "Later")
