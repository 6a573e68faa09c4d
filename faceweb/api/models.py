from __future__ import annotations

import base64
import secrets
import uuid
from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from faceweb.galleries.models import Gallery
from faceweb.people.models import Person

SECRET_PREFIX = "whsec_"


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


class Event(models.TextChoices):
    MARK_CHANGED = "mark.changed", _("A mark changed")
    MEETING_CLOSED = "meeting.closed", _("A meeting closed")
    TEST = "test", _("Test message")


class Webhook(models.Model):
    """An address at which another program hears of events."""

    url = models.CharField(_("address"), max_length=500)
    gallery = models.ForeignKey(Gallery, models.CASCADE, null=True, blank=True, related_name="+")  # or all
    events = models.JSONField(default=list)
    secret = models.CharField(max_length=64, default=new_secret, editable=False)
    paused = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Webhook {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.pk])

    @property
    def event_labels(self) -> list[str]:
        return [str(Event(event).label) for event in self.events]


class Problem(models.TextChoices):
    PRIVATE = "private", _("The address is not public, so nothing was sent.")
    NO_HOST = "no host", _("The host name was not found.")
    NO_CONNECTION = "no connection", _("The connection failed. Check the address and its certificate.")
    TIMEOUT = "timeout", _("The receiver did not answer in time.")
    REDIRECT = "redirect", _("The receiver answered with a redirect, which is never followed.")
    REJECTED = "rejected", _("The receiver answered with an error.")


class Delivery(models.Model):
    """One message to one webhook: first its place in the queue, then its line in the log."""

    class State(models.TextChoices):
        QUEUED = "queued", pgettext_lazy("webhook message", "Waiting")
        SENT = "sent", pgettext_lazy("webhook message", "Delivered")
        FAILED = "failed", pgettext_lazy("webhook message", "Failed")

    LIFETIME = timedelta(days=14)

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    # Erasing the person, or deleting the gallery, deletes the messages about them.
    gallery = models.ForeignKey(Gallery, models.CASCADE, null=True, related_name="+")
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="+")
    uuid = models.UUIDField(default=uuid.uuid4)  # the same in every attempt, so that a receiver can ignore repeats
    event = models.CharField(max_length=20, choices=Event)
    body = models.TextField()
    created = models.DateTimeField(default=timezone.now, db_index=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    due = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    status = models.PositiveSmallIntegerField(null=True)  # of the last answer
    problem = models.CharField(max_length=20, choices=Problem, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(name="queued_deliveries", fields=["due"], condition=Q(state="queued"))]

    def __str__(self) -> str:
        return f"Delivery {self.pk}"
