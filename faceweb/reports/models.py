from django.db import models
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person


class AttendanceWarning(models.Model):
    """An email to a member whose rate is under the threshold."""

    class State(models.TextChoices):
        QUEUED = "queued"
        SENDING = "sending"  # if it stays so, the worker died, and nobody knows whether it went
        SENT = "sent"
        FAILED = "failed"

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="warnings")
    person = models.ForeignKey(Person, models.CASCADE, related_name="warnings")
    absences = models.PositiveIntegerField()
    subject = models.TextField()
    body = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="warned_once", fields=["gallery", "person", "absences"])]

    def __str__(self) -> str:
        return f"Warning {self.pk}"
