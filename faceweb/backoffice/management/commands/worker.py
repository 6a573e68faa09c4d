import contextlib
import os
import sys
import threading
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning

from faceweb.celery import app
from faceweb.recognisers import weights
from faceweb.runtime import broker
from faceweb.runtime.background import repeating
from faceweb.runtime.command import SiteCommand
from faceweb.runtime.models import Heartbeat
from faceweb.runtime.scheduler import Scheduler


class Command(SiteCommand):
    help = "Run a Celery worker. `serve` starts its own unless it is given --no-worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--embedded", action="store_true", help="run the scheduler too, and end when standard input does"
        )

    def handle(self, *args: Any, embedded: bool, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        warnings.simplefilter("ignore", SecurityWarning)  # It is about pickle under root, and we accept only JSON.
        if embedded:
            threading.Thread(target=_end_with_parent, daemon=True).start()
        else:
            weights.fetch_in_background()
        broker.configure_transport()
        broker.maintain()  # before the threads below, which would race to create its file
        scheduler = Scheduler().running() if embedded else contextlib.nullcontext()
        with scheduler, repeating(_report_if_able_to_work, Heartbeat.SECONDS):
            app.Worker(
                pool_cls="solo",
                concurrency=1,
                quiet=True,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
                redirect_stdouts=False,
            ).start()


def _report_if_able_to_work() -> None:
    if broker.maintain():
        Heartbeat.beat(Heartbeat.Kind.WORKER)


def _end_with_parent() -> None:
    """An interrupted job is run again later, so there is nothing to wait for."""
    sys.stdin.read()
    os._exit(0)
