"""The Celery application."""

import logging
import sqlite3
from contextlib import closing
from typing import Any

from celery import Celery, Task
from django.conf import settings
from django.db import transaction

app = Celery("faceweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

logger = logging.getLogger(__name__)


def send_after_commit(task: "Task[Any, Any]", row: int) -> None:
    """Send a row's id to a worker. If the broker is away, the row waits for the next sweep."""

    def send() -> None:
        try:
            task.delay(row)
        except Exception:
            logger.warning("The broker cannot be reached; the job will be sent again.")

    transaction.on_commit(send)


def prune_broker() -> None:
    """The embedded broker hides delivered messages but never deletes them."""
    if not settings.REDIS_URL and settings.BROKER_FILE.exists():
        with closing(sqlite3.connect(settings.BROKER_FILE)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")
