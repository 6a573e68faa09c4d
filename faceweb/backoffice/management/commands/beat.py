from typing import Any

from celery.beat import Service

from faceweb.celery import app
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Run Celery beat, which closes meetings, enforces retention and sends lost jobs again. One is enough."

    def handle(self, *args: Any, **options: Any) -> None:
        Service(app).start()
