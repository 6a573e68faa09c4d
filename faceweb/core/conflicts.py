"""Two requests that change the same rows at the same moment. The database stops one, and that one is run again."""

from collections.abc import Callable
from typing import TypeVar

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, IntegrityError, connection

Value = TypeVar("Value")

MAX_TRIES = 4
DEADLOCK = "40P01"  # PostgreSQL's code


def is_conflict(error: BaseException | None) -> bool:
    """A deadlock, or a row that was added or deleted between a check and the write that relied on it."""
    row_went_before_save = type(error) is DatabaseError and "did not affect any rows" in str(error)
    is_deadlock = getattr(getattr(error, "__cause__", None), "sqlstate", None) == DEADLOCK
    return isinstance(error, IntegrityError | ObjectDoesNotExist) or row_went_before_save or is_deadlock


def retrying(action: Callable[[], Value], tries: int = MAX_TRIES) -> Value:
    """Run a transaction again if it loses a conflict. Within another transaction it cannot be, and is run once."""
    for _ in range(0 if connection.in_atomic_block else tries - 1):
        try:
            return action()
        except Exception as error:
            if not is_conflict(error):
                raise
    return action()
