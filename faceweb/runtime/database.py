"""Getting the database ready, and keeping deleted bytes out of it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

MIGRATION_LOCK = 0xFACE


def prepare() -> None:
    """Bring the database up to date. A SQLite file is saved first, and the copy is removed on success."""
    with _alone():
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        copy = settings.DATA_DIR / "before-upgrade.sqlite3"
        if connection.vendor == "sqlite" and executor.loader.applied_migrations and not copy.exists():
            copy_sqlite(copy)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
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


def copy_sqlite(target: Path) -> None:
    """A consistent copy, even while others write."""
    target.touch(mode=0o600)
    connection.ensure_connection()
    with closing(sqlite3.connect(target)) as copy:
        connection.connection.backup(copy)


def scrub() -> None:
    """SQLite zeroes deleted rows, but their old pages stay in its log until that is emptied."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
