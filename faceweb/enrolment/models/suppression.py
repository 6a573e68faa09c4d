from __future__ import annotations

from django.db import models
from django.utils import timezone


class SuppressedHash(models.Model):
    """A keyed hash of an erased person's id, name or photo file.

    The key is stored here and is not the site's secret key, so that the hashes outlast a move to another machine.
    """

    person = models.UUIDField()
    key = models.CharField(max_length=32, db_index=True)
    digest = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(name="hash_suppressed_once", fields=["digest", "person"])]

    def __str__(self) -> str:
        return f"Suppressed hash {self.pk}"
