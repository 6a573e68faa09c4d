from __future__ import annotations

from django.db import models
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.people.models import Person


class Erasure(models.Model):
    """An erased person's random number, by which a restore knows to erase them again."""

    person = models.UUIDField(primary_key=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.person)


class ErasureRequestQuerySet(models.QuerySet["ErasureRequest"]):
    def waiting(self) -> ErasureRequestQuerySet:
        return self.filter(state=ErasureRequest.State.WAITING)


class ErasureRequest(models.Model):
    """A member asks to be erased. A request that is granted goes with the rest of their record."""

    class State(models.TextChoices):
        WAITING = "waiting"
        DECLINED = "declined"
        TAKEN_BACK = "taken back"

    MAX_REASON_LENGTH = 1000

    person = models.ForeignKey(Person, models.CASCADE, related_name="erasure_requests")
    asked = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    closed = models.DateTimeField(null=True)
    closed_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    reason = models.CharField(max_length=MAX_REASON_LENGTH, blank=True)  # why it was declined

    objects = ErasureRequestQuerySet.as_manager()

    class Meta:
        ordering = ["asked"]
        constraints = [
            models.UniqueConstraint(
                name="one_erasure_request_waits", fields=["person"], condition=models.Q(state="waiting")
            )
        ]

    def __str__(self) -> str:
        return f"Erasure request {self.pk}"
