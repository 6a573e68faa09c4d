"""Work that repeats in a thread of its own."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import Error, connection

logger = logging.getLogger(__name__)


@contextmanager
def repeating(action: Callable[[], object], seconds: float) -> Iterator[None]:
    """Run `action` now and then again and again, until the block ends. It outlasts a database that is away."""
    done = threading.Event()

    def repeat() -> None:
        while not done.is_set():
            try:
                action()
            except Error:
                logger.warning("The database did not answer.")
            finally:
                connection.close()
            done.wait(seconds)

    threading.Thread(target=repeat, daemon=True).start()
    try:
        yield
    finally:
        done.set()
