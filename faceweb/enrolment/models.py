from __future__ import annotations

import secrets
from datetime import timedelta

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from faceweb.accounts.models import User, digest
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from recognition.faces import Box
from recognition.portraits import Portrait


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


class Draft(models.Model):
    """An uploaded roster or ZIP, waiting to be previewed and confirmed."""

    LIFETIME = timedelta(hours=6)

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="drafts")
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    is_roster = models.BooleanField()
    rows = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Draft {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("draft", args=[self.gallery.slug, self.pk])


class DraftPhoto(models.Model):
    """A file from a ZIP. The worker replaces its bytes with the portrait, or with the reason that there is none."""

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="photos")
    path = models.TextField()
    owner = models.TextField()  # an id or a name
    may_be_new = models.BooleanField()
    ready = models.BooleanField(default=False, db_index=True)
    problem = models.TextField(blank=True)
    source = models.CharField(max_length=64, blank=True)
    box = models.JSONField(default=list)
    data = models.BinaryField()

    def __str__(self) -> str:
        return f"Draft photo {self.pk}"

    @property
    def portrait(self) -> Portrait:
        return Portrait(bytes(self.data), Box(*self.box))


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
