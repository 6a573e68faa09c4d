from __future__ import annotations

import secrets
from datetime import timedelta

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from faceweb.accounts.models import digest
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person


class Invitation(models.Model):
    """A personal link. It is deleted when it is used, or when a newer one is made."""

    LIFETIME = timedelta(days=7)

    person = models.OneToOneField(Person, models.CASCADE, related_name="invitation")
    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation {self.pk}"

    @classmethod
    @transaction.atomic
    def issue(cls, gallery: Gallery, people: list[Person]) -> dict[Person, str]:
        """Returns each person's secret path."""
        tokens, expires = {person: secrets.token_urlsafe(24) for person in people}, timezone.now() + cls.LIFETIME
        cls.objects.filter(person__in=people).delete()
        Invitation.objects.bulk_create(
            cls(person=person, gallery=gallery, digest=digest(token), expires=expires)
            for person, token in tokens.items()
        )
        return {person: reverse("invitation", args=[token]) for person, token in tokens.items()}

    @classmethod
    def valid(cls, token: str) -> Invitation | None:
        return cls.objects.select_for_update().filter(digest=digest(token), expires__gt=timezone.now()).first()
