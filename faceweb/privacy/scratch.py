"""The folder in which a backup or a restore holds its copy of the data, and making sure that it goes."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType

from django.conf import settings
from filelock import FileLock, Timeout

SUFFIX = ".faceweb-scratch"


@contextmanager
def scratch_folder(beside: Path) -> Iterator[Path]:
    """A private folder, for one backup or restore at a time. Its path is noted first, in case the process is killed."""
    folder = beside.absolute().with_name(f".{beside.name}{SUFFIX}")
    with _lock(), _exit_on_signals():
        _remove_noted()
        try:
            _note().write_bytes(os.fsencode(folder))
            shutil.rmtree(folder, ignore_errors=True)  # A container that is gone may have left it, with no note.
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            _remove_noted()


def remove_abandoned() -> None:
    """Delete the folder of a process that was killed. One that still runs holds the lock."""
    if _note().exists():
        with suppress(Timeout), _lock().acquire(timeout=0):
            _remove_noted()


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "scratch.lock")


def _note() -> Path:
    return settings.DATA_DIR / "scratch.path"


def _remove_noted() -> None:
    if not _note().exists():
        return
    folder = os.fsdecode(_note().read_bytes())
    if folder.endswith(SUFFIX):  # A note that was cut short must not name a folder further up.
        shutil.rmtree(folder, ignore_errors=True)
    if not os.path.lexists(folder):
        _note().unlink()


@contextmanager
def _exit_on_signals() -> Iterator[None]:
    """By default SIGTERM ends Python without running any `finally`, and Ctrl-C prints a traceback."""

    def leave(number: int, _: FrameType | None) -> None:
        raise SystemExit(128 + number)

    previous = {number: signal.signal(number, leave) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
