"""Runs settings.PERIODIC_TASKS, and reports which of them are late.

Each task runs here, in a thread of its own, so it waits for no broker, no training and no other task. All intervals
are measured on the monotonic clock and nothing is kept between starts, so setting the date delays nothing.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from django.conf import settings
from django.utils.module_loading import import_string

from faceweb.runtime.background import repeating
from faceweb.runtime.models import Heartbeat

TICK_SECONDS = 5  # how often to look whether a task is due, and so how soon a failed one is tried again
GRACE_SECONDS = 45  # before a task that is due counts as late; longer than a wait for SQLite's lock


@dataclass
class PeriodicTask:
    label: str
    action: Callable[[], object]
    interval: float
    succeeded_at: float | None = None

    def has_succeeded_within(self, seconds: float) -> bool:
        return self.succeeded_at is not None and time.monotonic() - self.succeeded_at < seconds

    @property
    def is_due(self) -> bool:
        return not self.has_succeeded_within(self.interval)

    @property
    def is_on_time(self) -> bool:
        return self.has_succeeded_within(self.interval + GRACE_SECONDS)


class Scheduler:
    def __init__(self) -> None:
        self._tasks = [
            PeriodicTask(label, import_string(path), interval)
            for label, (path, interval) in settings.PERIODIC_TASKS.items()
        ]
        self._reporting = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as threads:
            threads.enter_context(repeating(self._report, Heartbeat.SECONDS))
            for task in self._tasks:
                threads.enter_context(repeating(partial(self._run_if_due, task), TICK_SECONDS))
            yield

    def _run_if_due(self, task: PeriodicTask) -> None:
        if not task.is_due:
            return
        was_on_time = task.is_on_time
        task.action()
        task.succeeded_at = time.monotonic()
        if not was_on_time:
            self._report()

    def _report(self) -> None:
        with self._reporting:
            on_time = [task.label for task in self._tasks if task.is_on_time]
            Heartbeat.beat(Heartbeat.Kind.SCHEDULER, tasks_on_time=on_time)


def late_tasks() -> list[str]:
    """The labels of the tasks that no running scheduler has finished lately."""
    schedulers = Heartbeat.alive(Heartbeat.Kind.SCHEDULER)
    on_time = {label for scheduler in schedulers for label in scheduler.tasks_on_time}
    return [label for label in settings.PERIODIC_TASKS if label not in on_time]
