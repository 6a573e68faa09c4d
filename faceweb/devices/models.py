"""Credentials of programs and kiosks."""

from __future__ import annotations

import secrets
from datetime import timedelta

from django.db import models, transaction
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, User, audit, digest
from faceweb.galleries.models.gallery import Gallery


class Key(models.Model):
    class Scope(models.TextChoices):
        IDENTIFY = "identify", "Identify faces"
        READ = "read", "Identify, and read records"
        WRITE = "write", "Identify, read and change records"
        KIOSK = "kiosk", "Kiosk"

    FOR_PROGRAMS = (Scope.IDENTIFY, Scope.READ, Scope.WRITE)  # each may do all that the ones before it may

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="keys")
    name = models.CharField(max_length=60)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.IDENTIFY)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    revoked = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name

    @classmethod
    @transaction.atomic
    def issue(cls, gallery: Gallery, name: str, scope: str, by: User | None) -> str:
        """Returns the secret, which is stored nowhere."""
        secret = f"fw_{secrets.token_urlsafe(32)}"
        key = gallery.keys.create(name=name, scope=scope, digest=digest(secret))
        audit(by, AuditEntry.Action.KEY, f"Key {key.pk} ({scope}) was made for gallery {gallery.pk}.")
        return secret

    @classmethod
    def of_program(cls, authorization: str) -> Key | None:
        scheme, _, secret = authorization.partition(" ")
        return cls._holding(secret.strip(), *cls.FOR_PROGRAMS) if scheme.lower() == "bearer" else None

    @classmethod
    def of_kiosk(cls, secret: str) -> Key | None:
        return cls._holding(secret, cls.Scope.KIOSK) if secret else None

    @classmethod
    def _holding(cls, secret: str, *scopes: Scope) -> Key | None:
        return (
            cls.objects.select_related("gallery").filter(digest=digest(secret), revoked=None, scope__in=scopes).first()
        )

    @transaction.atomic
    def revoke(self, by: User | None) -> None:
        if Key.objects.filter(pk=self.pk, revoked=None).update(revoked=timezone.now()):
            audit(by, AuditEntry.Action.KEY, f"Key {self.pk} of gallery {self.gallery_id} was revoked.")


class Pairing(models.Model):
    """A short-lived code that a tablet trades for a kiosk's key."""

    LIFETIME = timedelta(minutes=10)
    ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="+")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def offer(cls, gallery: Gallery, name: str, by: User) -> str:
        code = "".join(secrets.choice(cls.ALPHABET) for _ in range(8))
        cls.objects.create(gallery=gallery, name=name, digest=digest(code), by=by)
        return f"{code[:4]}-{code[4:]}"

    @classmethod
    @transaction.atomic
    def redeem(cls, typed: str) -> str | None:
        code = "".join(filter(str.isalnum, typed.upper()))
        fresh = cls.objects.select_for_update().filter(created__gt=timezone.now() - cls.LIFETIME)
        if pairing := fresh.filter(digest=digest(code)).first():
            pairing.delete()
            return Key.issue(pairing.gallery, pairing.name, Key.Scope.KIOSK, pairing.by)
        return None
