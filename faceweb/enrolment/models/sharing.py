from __future__ import annotations

from django.db import models
from django.db.models import F
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person


class SharingRequestQuerySet(models.QuerySet["SharingRequest"]):
    def waiting(self) -> SharingRequestQuerySet:
        """A request lapses if its gallery is archived, or whoever asked no longer runs it."""
        return self.filter(gallery__archived=None, gallery__staff=F("by"), by__is_staff=True, by__is_active=True)

    def count_people(self) -> int:
        """One person may be asked for in several galleries."""
        return self.values("person").distinct().count()


class SharingRequest(models.Model):
    """A class list named someone of another gallery. All that one account has asked for is decided together."""

    by = models.ForeignKey(User, models.CASCADE, related_name="sharing_requests")
    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="sharing_requests")
    person = models.ForeignKey(Person, models.CASCADE, related_name="sharing_requests")
    groups = models.JSONField(default=list)  # the names of those that they are to join
    asked = models.DateTimeField(default=timezone.now)

    objects = SharingRequestQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(name="sharing_asked_once", fields=["gallery", "person"])]

    def __str__(self) -> str:
        return f"Sharing request {self.pk}"
