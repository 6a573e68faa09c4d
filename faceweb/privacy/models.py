from django.db import models
from django.utils import timezone


class Erasure(models.Model):
    """All that remains of an erased person: a random number, by which a restore knows to erase them again."""

    person = models.UUIDField(primary_key=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return str(self.person)
