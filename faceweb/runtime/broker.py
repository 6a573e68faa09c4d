"""The worker's care of the broker: Redis or, on one machine, a SQLite file."""

import logging
import sqlite3
import time
from contextlib import closing
from queue import Empty
from typing import Any

from django.conf import settings
from filelock import FileLock
from kombu.transport.sqlalchemy import Channel, Transport
from kombu.transport.sqlalchemy.models import metadata
from sqlalchemy.exc import DatabaseError

from faceweb.celery import broker_channel, queue_length

MAX_SECONDS_BETWEEN_QUERIES = 5

logger = logging.getLogger(__name__)


class IdleChannel(Channel):
    """Kombu polls with a query of several milliseconds. While the file is as it was when empty, there is no need."""

    _empty_file: object = None
    _queried = 0.0

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        file = _state_of_file()
        # A write can fall within the same tick of the file's clock, so the query is never left out for long.
        if file and file == self._empty_file and time.monotonic() - self._queried < MAX_SECONDS_BETWEEN_QUERIES:
            raise Empty
        self._empty_file, self._queried = file, time.monotonic()
        message = super()._get(queue)
        self._empty_file = None
        return message


def _state_of_file() -> tuple[int, int] | None:
    try:
        status = settings.BROKER_FILE.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def configure_transport() -> None:
    """Kombu has no options for these."""
    Transport.Channel = IdleChannel
    Transport.polling_interval = 0.2
    # With a damaged file, Celery then reconnects instead of ending.
    Transport.connection_errors = (DatabaseError,)  # type: ignore[assignment]


def maintain() -> bool:
    """Keep the broker's file small and sound. Returns whether the broker can be used."""
    try:
        if not settings.REDIS_URL:
            _maintain_file()
        queue_length()
    except Exception as error:
        logger.warning("The broker cannot be used (%s).", type(error).__name__)
        return False
    return True


def _maintain_file() -> None:
    """Every job is a row in the site's database and is sent again, so nothing is lost with this file."""
    file = settings.BROKER_FILE
    with FileLock(settings.DATA_DIR / "broker.lock"):
        if file.exists() and not _prune_and_check():
            logger.warning("The broker's file was damaged, and is being replaced.")
            file.with_name(f"{file.name}-journal").unlink(missing_ok=True)
            file.unlink()
        with broker_channel() as channel:
            metadata.create_all(channel.session.bind)  # Kombu makes its tables only once in each process.


def _prune_and_check() -> bool:
    """Returns whether the file is sound. Kombu hides delivered messages, but never deletes them."""
    try:
        with closing(sqlite3.connect(settings.BROKER_FILE, timeout=settings.BROKER_TIMEOUT)) as file, file:
            file.execute("DELETE FROM kombu_message WHERE NOT visible")
            file.execute("SELECT * FROM kombu_message").fetchall()  # The check below does not decode text.
            return bool(file.execute("PRAGMA integrity_check").fetchone() == ("ok",))
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise
        return False
