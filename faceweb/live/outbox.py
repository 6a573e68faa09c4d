"""What cameras have to write down. It is written in order, and waits for as long as the database cannot take it."""

import atexit
import itertools
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any, Generic, TypeVar

from django.db import DataError, Error, IntegrityError, ProgrammingError, connection

Item = TypeVar("Item")
Value = TypeVar("Value")

BEHIND_AFTER_SECONDS = 3
MAX_PAUSE_SECONDS = 2
MAX_TRIES = 3  # of a write that fails for a reason of its own
CROWDED = 5000  # writes waiting. Beyond it cameras keep no pictures, so that memory stays bounded
SECONDS_AT_EXIT = 10
MAX_BATCH = 200
# Batches gather for this many times as long as the last ones took. So a quiet site's marks are written at once, and a
# busy one's cost a bounded share of its time.
GATHERING, MAX_GATHERING_SECONDS = 20, 1

logger = logging.getLogger(__name__)


class Stage(IntEnum):
    """The order of batches. Each may need what those before it wrote."""

    SIGHTINGS, CHECK_INS, STAYS, COVERAGE, HEARD = range(5)


@dataclass(frozen=True)
class Batch(Generic[Item, Value]):
    """A kind of write that costs little more for many than for one. `write` gives a result for each, in order."""

    stage: Stage
    write: Callable[[list[Item]], Sequence[Value]]


@dataclass(frozen=True)
class _Entry:
    batch: Batch[Any, Any] | None
    item: Any  # without a batch, the write itself
    future: Future[Any] = field(default_factory=Future)


class Outbox:
    """What is added to a batch may overtake the single writes before it, but never falls behind a later one."""

    def __init__(self) -> None:
        self._waiting: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._changed = threading.Condition()
        self._is_wanted_now = False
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
        return self._enter(_Entry(None, partial(write, *arguments)), replacing)

    def add(self, batch: Batch[Item, Value], item: Item, replacing: Hashable = None) -> Future[Value]:
        return self._enter(_Entry(batch, item), replacing)

    def flush(self, seconds: float) -> None:
        with self._changed:
            self._is_wanted_now = True
            self._changed.notify_all()
            if not self._changed.wait_for(lambda: not self._waiting and self._writing_since is None, seconds):
                logger.error("Some of what the cameras saw could not be saved.")

    def _enter(self, entry: _Entry, replacing: Hashable) -> Future[Any]:
        with self._changed:
            if self._thread.ident is None:
                self._thread.start()
                atexit.register(self.flush, SECONDS_AT_EXIT)
            if not self._waiting or entry.batch is None:
                self._changed.notify_all()
            key = replacing or entry.future
            self._waiting.pop(key, None)
            self._waiting[key] = entry
            self._is_wanted_now |= entry.batch is None
        return entry.future

    def _run(self) -> None:
        gather_until = 0.0
        while True:
            entries = self._take_all(gather_until)
            started = time.thread_time()
            batched = sorted((each for each in entries if each.batch), key=_stage)
            for batch, alike in itertools.groupby(batched, key=lambda each: each.batch):
                assert batch
                members = list(alike)
                for start in range(0, len(members), MAX_BATCH):
                    self._write(batch.write, members[start : start + MAX_BATCH])
            if batched:
                gather_until = time.monotonic() + min(GATHERING * (time.thread_time() - started), MAX_GATHERING_SECONDS)
            for entry in (each for each in entries if each.batch is None):
                self._write(lambda writes: [writes[0]()], [entry])

    def _take_all(self, gather_until: float) -> list[_Entry]:
        with self._changed:
            self._writing_since = None
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._waiting)
            self._changed.wait_for(lambda: self._is_wanted_now, gather_until - time.monotonic())
            entries, self._waiting, self._is_wanted_now = list(self._waiting.values()), OrderedDict(), False
            self._writing_since = time.monotonic()
        return entries

    def _write(self, write: Callable[[list[Any]], Sequence[Any]], entries: list[_Entry]) -> None:
        self._writing_since = time.monotonic()
        try:
            results = _persistently(partial(write, [each.item for each in entries]))
        except Exception as error:
            if len(entries) == 1:
                logger.exception("What a camera saw could not be saved.")
                entries[0].future.set_exception(error)
            else:  # One camera's fault must not lose what the others saw.
                for entry in entries:
                    self._write(write, [entry])
        else:
            for entry, result in zip(entries, results, strict=True):
                entry.future.set_result(result)


def _stage(entry: _Entry) -> int:
    assert entry.batch
    return entry.batch.stage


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
