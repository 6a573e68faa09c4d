from django.db import models
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.runtime.models import Email


class AttendanceWarning(models.Model):
    """An email to a member whose rate is under the threshold."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="warnings")
    person = models.ForeignKey(Person, models.CASCADE, related_name="warnings")
    absences = models.PositiveIntegerField()
    email = models.ForeignKey(Email, models.CASCADE, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="warned_once", fields=["gallery", "person", "absences"])]

    def __str__(self) -> str:
        return f"Warning {self.pk}"
