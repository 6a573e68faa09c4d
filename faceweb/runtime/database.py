"""Getting the database ready, and keeping deleted bytes out of it."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from faceweb.runtime import schema

MIGRATION_LOCK = 0xFACE
MIN_POOL_SIZE = 6  # for each process, whose cameras keep two
SCRUB_WAIT_SECONDS = 0.25  # for readers to finish; nobody can write meanwhile
SCRUB_RETRY_SECONDS = 2

_scrub_pending = threading.Event()


def prepare() -> None:
    """Bring the database up to date. A SQLite file is saved first, and the copy is removed on success."""
    with _alone():
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        copy = settings.DATA_DIR / "before-upgrade.sqlite3"
        if connection.vendor == "sqlite" and executor.loader.applied_migrations and not copy.exists():
            copy_sqlite(copy)
        schema.migrate()
        copy.unlink(missing_ok=True)


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migration.lock"):
            Path(connection.settings_dict["NAME"]).touch(mode=0o600)
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])


def share_pool(processes: int) -> None:
    """PostgreSQL allows 100 connections by default, so the web processes of one `serve` divide its pool."""
    if pool := getattr(connection, "pool", None):
        pool.resize(pool.min_size, max(pool.max_size // processes, MIN_POOL_SIZE))


def copy_sqlite(target: Path) -> None:
    """A consistent copy, even while others write."""
    target.touch(mode=0o600)
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)


def scrub() -> None:
    """SQLite zeroes deleted rows, but their old pages stay in its log until that is emptied.

    A long reader prevents that, so it is then done in the background. The scheduler calls this too, for the sake of
    commands that end before the reader does.
    """
    if connection.vendor == "sqlite" and not _empty_log(0 if _scrub_pending.is_set() else SCRUB_WAIT_SECONDS):
        _scrub_pending.set()
        _start_scrubber()


def _empty_log(wait_seconds: float) -> bool:
    try:
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=wait_seconds)) as file:
            busy, _, _ = file.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.Error:  # The deletion is committed, so this must not look like its failure.
        return False
    return not busy


@cache
def _start_scrubber() -> None:
    def scrub_when_pending() -> None:
        while _scrub_pending.wait():
            time.sleep(SCRUB_RETRY_SECONDS)
            _scrub_pending.clear()
            if not _empty_log(SCRUB_WAIT_SECONDS):
                _scrub_pending.set()

    threading.Thread(target=scrub_when_pending, daemon=True).start()
