"""Deleted bytes leave SQLite's files, and a long reader does not make that block the site."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.served import eventually

# The usual wait for a lock is made endless, so that a scrub which relied on it would never return.
DELETE = """
import time
from django.db import connection
from faceweb.runtime import database
connection.cursor().execute("PRAGMA busy_timeout = 3600000")
User.objects.all().delete()
database.scrub()
User.objects.create(username="written afterwards")
print("deleted", flush=True)
"""


@pytest.mark.parametrize("finished_by", ["the same process", "the scheduler"])
@pytest.mark.slow
def test_a_deletion_beside_a_long_reader_blocks_no_write_and_is_wiped_when_the_reader_ends(site, finished_by):
    def is_in_files():
        # Closing a file drops this process's locks on it, so another process must read.
        return subprocess.run(["grep", "-q", "Lovelace", *site.data.glob("faceweb.sqlite3*")]).returncode == 0

    site.attempt("export_people", "--gallery", "None")  # makes the database
    site.run("shell", "-v0", "-c", "User.objects.create(username='Lovelace')")
    with closing(sqlite3.connect(site.data / "faceweb.sqlite3")) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT username FROM accounts_user").fetchall() == [("Lovelace",)]
        site.spawn("shell", "-v0", "-c", DELETE + ("time.sleep(600)" if finished_by == "the same process" else ""))
        eventually(lambda: "deleted" in site.log.read_text())
        if finished_by == "the scheduler":
            site.spawn("beat")
        assert is_in_files()
        reader.rollback()  # It stays connected: SQLite's last connection would empty the log by itself.
        eventually(lambda: not is_in_files())
