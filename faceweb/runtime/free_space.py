"""Giving the disk back the space of deleted rows. PostgreSQL's autovacuum does this by itself, and SQLite does not."""

import logging
import shutil
from pathlib import Path

from django.db import DatabaseError, connection

from faceweb.runtime import database

MAX_FREE_BYTES = 8 * 2**20  # Less than this is soon used again.
STEP_BYTES = 8 * 2**20  # for each transaction, so that cameras are not kept waiting
INCREMENTAL = 2  # a value of `auto_vacuum`

logger = logging.getLogger(__name__)


def release() -> None:
    """Shrink the file if much of it is free. Call it outside any transaction."""
    if connection.vendor != "sqlite":
        return
    try:
        step = STEP_BYTES // _pragma("page_size")
        if _pragma("freelist_count") * _pragma("page_size") <= MAX_FREE_BYTES:
            return
        enable()
        for _ in range(0, _pragma("freelist_count"), step):
            # `execute` would stop after the first page.
            with connection.wrap_database_errors:
                connection.connection.executescript(f"PRAGMA incremental_vacuum({step})")
        database.scrub()
    except DatabaseError as error:
        logger.warning("The database could not be made smaller: %s", error)


def enable() -> None:
    """Rewrite the file, once, into the form that can shrink in steps. Other writers wait meanwhile."""
    if connection.vendor != "sqlite" or _pragma("auto_vacuum") == INCREMENTAL:
        return
    used = (_pragma("page_count") - _pragma("freelist_count")) * _pragma("page_size")
    if shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free < 3 * used:
        logger.warning("The disk is too full for the database to be made smaller.")
        return
    temp_store = _pragma("temp_store")
    with connection.cursor() as cursor:
        try:
            cursor.execute("PRAGMA temp_store=FILE")  # or the whole copy would be made in memory
            cursor.execute(f"PRAGMA auto_vacuum={INCREMENTAL}")
            cursor.execute("VACUUM")
            database.scrub()
        except DatabaseError as error:
            logger.warning("The database could not be made smaller: %s", error)
        finally:
            cursor.execute(f"PRAGMA temp_store={temp_store}")


def _pragma(name: str) -> int:
    with connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {name}")
        return int(cursor.fetchone()[0])
