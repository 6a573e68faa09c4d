"""Work that repeats in a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, connection

logger = logging.getLogger(__name__)


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Run `action` now and then again and again, until the block ends. An error is logged and stops nothing."""
    done = threading.Event()

    def repeat() -> None:
        while not done.is_set():
            try:
                action()
            except (OperationalError, InterfaceError):
                logger.warning("The database did not answer.")
            except Exception:
                logger.exception("Background work failed, and will be tried again.")
            finally:
                connection.close()
            time.sleep(seconds)  # Some builds of Python time `done.wait` by the wall clock, which can be set back.

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
