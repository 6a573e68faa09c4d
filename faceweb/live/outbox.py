"""What cameras have to write down. It is written in order, and waits for as long as the database cannot take it."""

import atexit
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from django.db import DataError, Error, IntegrityError, ProgrammingError, connection

Value = TypeVar("Value")

BEHIND_AFTER_SECONDS = 3
MAX_PAUSE_SECONDS = 2
MAX_TRIES = 3  # of a write that fails for a reason of its own
CROWDED = 5000  # writes waiting. Beyond it cameras keep no pictures, so that memory stays bounded
SECONDS_AT_EXIT = 10

logger = logging.getLogger(__name__)


class Outbox:
    def __init__(self) -> None:
        self._waiting: OrderedDict[Hashable, tuple[Callable[[], Any], Future[Any]]] = OrderedDict()
        self._changed = threading.Condition()
        self._writing_since: float | None = None
        self._thread = threading.Thread(target=self._run, name="outbox", daemon=True)

    @property
    def is_behind(self) -> bool:
        since = self._writing_since
        return since is not None and time.monotonic() - since > BEHIND_AFTER_SECONDS

    @property
    def is_crowded(self) -> bool:
        return len(self._waiting) > CROWDED

    def put(self, write: Callable[..., Value], *arguments: Any, replacing: Hashable = None) -> Future[Value]:
        """A write with `replacing` takes the place of one with the same value that still waits, and goes last."""
        future: Future[Value] = Future()
        with self._changed:
            if self._thread.ident is None:
                self._thread.start()
                atexit.register(self.flush, SECONDS_AT_EXIT)
            key = replacing or future
            self._waiting.pop(key, None)
            self._waiting[key] = partial(write, *arguments), future
            self._changed.notify_all()
        return future

    def flush(self, seconds: float) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: not self._waiting and self._writing_since is None, seconds):
                logger.error("Some of what the cameras saw could not be saved.")

    def _run(self) -> None:
        while True:
            with self._changed:
                self._writing_since = None
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting)
                _, (write, future) = self._waiting.popitem(last=False)
                self._writing_since = time.monotonic()
            try:
                future.set_result(_persistently(write))
            except Exception as error:
                logger.exception("What a camera saw could not be saved.")
                future.set_exception(error)


def _persistently(write: Callable[[], Value]) -> Value:
    tries = 0
    while True:
        tries += 1
        try:
            return write()
        except (IntegrityError, DataError, ProgrammingError):  # such as a gallery that was deleted this moment
            if tries >= MAX_TRIES:
                raise
        except Error:  # The database is locked, full or away.
            if tries == MAX_TRIES:
                logger.warning("The database takes no writes. What cameras see is kept until it does.")
            connection.close()
            time.sleep(min(0.05 * tries, MAX_PAUSE_SECONDS))


def has_failed(future: Future[Any] | None) -> bool:
    return future is not None and future.done() and future.exception() is not None


def written(future: Future[Value] | None) -> Value | None:
    """The result of a write, or None if it still waits or has failed."""
    return future.result() if future and future.done() and not future.exception() else None


outbox = Outbox()
