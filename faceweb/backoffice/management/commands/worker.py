import os
import sys
import threading
import warnings
from argparse import ArgumentParser
from typing import Any

from celery.beat import Service
from celery.exceptions import SecurityWarning
from django.conf import settings

from faceweb.celery import app
from faceweb.recognisers import weights
from faceweb.runtime.background import repeating
from faceweb.runtime.command import SiteCommand
from faceweb.runtime.models import Heartbeat


class Command(SiteCommand):
    help = "Run a Celery worker. `serve` starts its own unless it is given --no-worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--embedded", action="store_true", help="run beat too, and end when standard input does")

    def handle(self, *args: Any, embedded: bool, **options: Any) -> None:
        os.environ["CELERY_SKIP_CHECKS"] = "1"
        warnings.simplefilter("ignore", SecurityWarning)  # It is about pickle under root, and we accept only JSON.
        if embedded:
            threading.Thread(target=_end_with_parent, daemon=True).start()
        else:
            weights.fetch_in_background()
        if not settings.REDIS_URL:
            with app.connection_for_write() as broker:
                type(broker.transport).polling_interval = 0.2  # type: ignore[attr-defined]
                # Beat and the worker would each create the queue, and one of them would fail.
                app.amqp.queues["celery"](broker.default_channel).declare()
        if embedded:
            threading.Thread(target=Service(app).start, daemon=True).start()
        with repeating(lambda: Heartbeat.beat(Heartbeat.Kind.WORKER), Heartbeat.SECONDS):
            app.Worker(
                pool_cls="solo",
                concurrency=1,
                quiet=True,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
                redirect_stdouts=False,
            ).start()


def _end_with_parent() -> None:
    """An interrupted job is run again later, so there is nothing to wait for."""
    sys.stdin.read()
    os._exit(0)
