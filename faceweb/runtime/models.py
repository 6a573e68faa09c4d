from __future__ import annotations

import os
import socket
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.utils import timezone

from faceweb.runtime.clock import around_now


class Heartbeat(models.Model):
    """A process's sign of life, for the status page."""

    class Kind(models.TextChoices):
        WEB = "web"
        WORKER = "worker"
        SCHEDULER = "scheduler"

    SECONDS = 5
    LIFETIME = timedelta(seconds=3 * SECONDS)

    process = models.CharField(max_length=200, primary_key=True)
    kind = models.CharField(max_length=10, choices=Kind)
    at = models.DateTimeField()
    cameras = models.JSONField(default=list)
    tasks_on_time = models.JSONField(default=list)

    def __str__(self) -> str:
        return self.process

    @classmethod
    def beat(
        cls, kind: Kind, cameras: list[dict[str, Any]] | None = None, *, tasks_on_time: list[str] | None = None
    ) -> None:
        values = {"kind": kind, "at": timezone.now(), "cameras": cameras or [], "tasks_on_time": tasks_on_time or []}
        cls.objects.update_or_create(process=f"{kind} {socket.gethostname()}:{os.getpid()}", defaults=values)

    @classmethod
    def recent(cls) -> datetime:
        return timezone.now() - cls.LIFETIME

    @classmethod
    def alive(cls, kind: Kind) -> models.QuerySet[Heartbeat]:
        return cls.objects.filter(kind=kind, at__range=around_now(cls.LIFETIME))


class Submission(models.Model):
    """A form that was sent, and its answer. The answer is sealed with the form's token, which only the browser has."""

    form = models.CharField(max_length=64)  # a hash of the token
    content = models.CharField(max_length=64)  # a hash of the token, the address and all that was sent
    at = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField(db_index=True)
    is_answered = models.BooleanField(default=False)
    answer = models.BinaryField(default=b"")

    class Meta:
        constraints = [models.UniqueConstraint(name="submitted_once", fields=["form", "content"])]

    def __str__(self) -> str:
        return f"Submission {self.pk}"


class Email(models.Model):
    """A message that the scheduler sends. Its text may hold a secret link, so it is wiped afterwards."""

    class State(models.TextChoices):
        QUEUED = "queued"
        SENDING = "sending"  # If it stays so, the process died, and nobody knows whether it went.
        SENT = "sent"
        FAILED = "failed"

    to = models.EmailField(blank=True)
    reply_to = models.EmailField(blank=True)
    subject = models.TextField(blank=True)
    body = models.TextField(blank=True)
    about = models.UUIDField(null=True, db_index=True)  # the person whose erasure deletes it
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    problem = models.CharField(max_length=200, blank=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Email {self.pk}"


class Guess(models.Model):
    """A try at a short secret that was wrong, or is being checked."""

    source = models.CharField(max_length=50, db_index=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Guess {self.pk}"
