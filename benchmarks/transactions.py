"""How long an action holds SQLite's one write lock."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest import mock

from django.db import connection


@contextmanager
def timing_transactions() -> Iterator[list[float]]:
    """The seconds from the first statement of each transaction to the end of its commit."""
    lengths: list[float] = []
    begun: list[float] = []
    commit = connection.commit

    def note_start(execute: Callable[..., object], *arguments: object) -> object:
        if connection.in_atomic_block and not begun:
            begun.append(time.perf_counter())
        return execute(*arguments)

    def note_end() -> None:
        commit()
        if begun:
            lengths.append(time.perf_counter() - begun.pop())

    with connection.execute_wrapper(note_start), mock.patch.object(connection, "commit", note_end):
        yield lengths
