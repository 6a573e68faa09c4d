"""The Celery application. Every job is a row, and a message carries only its id, so it can be sent again."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from celery import Celery, Task
from django.conf import settings
from django.db import transaction
from kombu import Producer

PAUSE_SECONDS = 5  # after a failure, so that a request with many jobs waits for a frozen broker only once

app = Celery("faceweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

logger = logging.getLogger(__name__)
_paused_until = 0.0


def _use_no_pool(**_: object) -> None:
    """So that no process holds on to a damaged broker file after the worker has replaced it."""
    if not settings.REDIS_URL:
        from sqlalchemy.pool import NullPool  # It is slow to import, and many commands send no job.

        app.conf.broker_transport_options["poolclass"] = NullPool


app.on_after_configure.connect(_use_no_pool)


def send_after_commit(task: "Task[Any, Any]", row: int) -> None:
    """Send a row's id to a worker. If the broker cannot be reached, the row waits for a sweep."""

    def send() -> None:
        global _paused_until
        if time.monotonic() < _paused_until:
            return
        try:
            _send(task, row)
        except Exception:
            _paused_until = time.monotonic() + PAUSE_SECONDS
            logger.warning("The broker cannot be reached; the job will be sent again.")

    transaction.on_commit(send)


def send_again(task: "Task[Any, Any]", rows: Iterable[int]) -> None:
    """For sweeps. Only an empty queue shows that a message was lost, and copies must not pile up in a full one."""
    waiting = sorted(set(rows))
    if waiting and queue_length() == 0:
        for row in waiting:
            _send(task, row)


def queue_length() -> int:
    with broker_channel() as channel:
        return int(channel.queue_declare(app.conf.task_default_queue).message_count)


@contextmanager
def broker_channel() -> Iterator[Any]:
    """Always a new one. A pooled one could be to a Redis that has restarted, or to a file that has been replaced."""
    with ExitStack() as opened:
        channel: Any = opened.enter_context(app.connection_for_write()).default_channel
        if not settings.REDIS_URL:
            opened.enter_context(channel.session)  # Kombu never closes it.
        yield channel


def _send(task: "Task[Any, Any]", row: int) -> None:
    with broker_channel() as channel:
        task.apply_async((row,), producer=Producer(channel))
