"""Which processes are alive."""

from __future__ import annotations

import os
import socket
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.utils import timezone


class Heartbeat(models.Model):
    """A process's sign of life, for the status page."""

    class Kind(models.TextChoices):
        WEB = "web"
        WORKER = "worker"

    SECONDS = 5

    process = models.CharField(max_length=200, primary_key=True)
    kind = models.CharField(max_length=10, choices=Kind)
    at = models.DateTimeField()
    cameras = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.process

    @classmethod
    def beat(cls, kind: Kind, cameras: list[dict[str, Any]] | None = None) -> None:
        values = {"kind": kind, "at": timezone.now(), "cameras": cameras or []}
        cls.objects.update_or_create(process=f"{socket.gethostname()}:{os.getpid()}", defaults=values)

    @classmethod
    def recent(cls) -> datetime:
        return timezone.now() - timedelta(seconds=3 * cls.SECONDS)

    @classmethod
    def alive(cls, kind: Kind) -> models.QuerySet[Heartbeat]:
        return cls.objects.filter(kind=kind, at__gte=cls.recent())
