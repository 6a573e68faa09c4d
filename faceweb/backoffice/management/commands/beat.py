import contextlib
import time
from typing import Any

from faceweb.runtime.command import SiteCommand
from faceweb.runtime.scheduler import Scheduler


class Command(SiteCommand):
    help = "Run the scheduler, which closes meetings, enforces retention and sends lost jobs again. One is enough."

    def handle(self, *args: Any, **options: Any) -> None:
        with Scheduler().running(), contextlib.suppress(KeyboardInterrupt):
            while True:
                time.sleep(60)
