"""Rooms, and the credentials of programs and kiosks."""

from __future__ import annotations

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, models, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy

from faceweb.accounts.models import AuditEntry, User, audit, digest
from faceweb.core.fields import FoldedField
from faceweb.galleries.models.gallery import Gallery

IN_ONE_PLACE = Q(gallery__isnull=False, room=None) | Q(gallery=None, room__isnull=False)


class Room(models.Model):
    """A place. Its kiosks serve whichever meetings are held there, of any gallery."""

    name = models.CharField(max_length=100, help_text=gettext_lazy("Such as “Lecture hall 2” or “Main entrance”."))
    sort_name = FoldedField("name")

    class Meta:
        ordering = ["sort_name"]
        constraints = [models.UniqueConstraint(name="room_named_once", fields=["sort_name"])]

    def __str__(self) -> str:
        return self.name


def _place_field(place: Gallery | Room) -> dict[str, Gallery | Room]:
    return {"gallery" if isinstance(place, Gallery) else "room": place}


def bearer_secret(authorization: str) -> str:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


class Key(models.Model):
    """A program's key opens one gallery. A kiosk's or a fixed camera's belongs to one gallery or to a room."""

    class Scope(models.TextChoices):
        IDENTIFY = "identify", gettext_lazy("Identify faces")
        READ = "read", gettext_lazy("Identify, and read records")
        WRITE = "write", gettext_lazy("Identify, read and change records")
        KIOSK = "kiosk", gettext_lazy("Kiosk")
        CAMERA = "camera", gettext_lazy("Fixed camera, with no challenge")

    FOR_PROGRAMS = (Scope.IDENTIFY, Scope.READ, Scope.WRITE)  # each may do all that the ones before it may

    AT_DOORS = (Scope.KIOSK, Scope.CAMERA)  # these check people in, and can do nothing else
    HEARD_EVERY = timedelta(seconds=15)  # how often a camera that sends frames has that noted

    gallery = models.ForeignKey(Gallery, models.CASCADE, null=True, related_name="keys")
    room = models.ForeignKey(Room, models.CASCADE, null=True, related_name="keys")
    name = models.CharField(max_length=60)
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.IDENTIFY)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created = models.DateTimeField(default=timezone.now, editable=False)
    revoked = models.DateTimeField(null=True, editable=False)
    last_heard = models.DateTimeField(null=True, editable=False)
    chosen_language = models.CharField(max_length=10, default="", db_default="", editable=False)  # of a kiosk

    class Meta:
        constraints = [
            models.CheckConstraint(name="key_in_one_place", condition=IN_ONE_PLACE),
            models.CheckConstraint(
                name="no_programs_in_rooms", condition=Q(room=None) | Q(scope__in=["kiosk", "camera"])
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_at_door(self) -> bool:
        return self.scope in self.AT_DOORS

    @property
    def language(self) -> str:
        """A kiosk speaks it whatever its browser says."""
        return self.chosen_language or settings.SITE_LANGUAGE

    @property
    def is_online(self) -> bool:
        return self.last_heard is not None and abs(timezone.now() - self.last_heard) < 2 * self.HEARD_EVERY

    @property
    def _place_by_number(self) -> str:
        return f"room {self.room_id}" if self.room_id else f"gallery {self.gallery_id}"

    @classmethod
    @transaction.atomic
    def issue(cls, place: Gallery | Room, name: str, scope: str, by: User | None) -> str:
        """Returns the secret, which is stored nowhere."""
        secret = f"fw_{secrets.token_urlsafe(32)}"
        key = place.keys.create(name=name, scope=scope, digest=digest(secret))
        audit(by, AuditEntry.Action.KEY, f"Key {key.pk} ({scope}) was made for {key._place_by_number}.")
        return secret

    @classmethod
    def of_program(cls, authorization: str) -> Key | None:
        """Every API request asks this, and building the query in the ORM would cost far more than running it."""
        query = """
            SELECT g.*, k.id AS key_id, k.scope AS key_scope
            FROM devices_key k JOIN galleries_gallery g ON g.id = k.gallery_id
            WHERE k.digest = %s AND k.revoked IS NULL
        """
        found: Any = next(iter(Gallery.objects.raw(query, [digest(bearer_secret(authorization))])), None)
        if found is None or found.key_scope not in cls.FOR_PROGRAMS:
            return None
        key = cls.from_db(DEFAULT_DB_ALIAS, ["id", "gallery_id", "scope"], [found.key_id, found.pk, found.key_scope])
        key.gallery = found
        return key

    @classmethod
    def of_bearer(cls, authorization: str) -> Key | None:
        secret = bearer_secret(authorization)
        return cls._holding(secret, *cls.Scope) if secret else None

    @classmethod
    def of_kiosk(cls, secret: str) -> Key | None:
        return cls._holding(secret, cls.Scope.KIOSK) if secret else None

    @classmethod
    def _holding(cls, secret: str, *scopes: Scope) -> Key | None:
        return (
            cls.objects.select_related("gallery", "room")
            .filter(digest=digest(secret), revoked=None, scope__in=scopes)
            .first()
        )

    @transaction.atomic
    def revoke(self, by: User | None) -> None:
        if Key.objects.filter(pk=self.pk, revoked=None).update(revoked=timezone.now()):
            audit(by, AuditEntry.Action.KEY, f"Key {self.pk} of {self._place_by_number} was revoked.")


class Pairing(models.Model):
    """A short-lived code that a tablet trades for a kiosk's key."""

    LIFETIME = timedelta(minutes=10)
    ALPHABET = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"

    gallery = models.ForeignKey(Gallery, models.CASCADE, null=True, related_name="+")
    room = models.ForeignKey(Room, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.CheckConstraint(name="pairing_in_one_place", condition=IN_ONE_PLACE)]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def offer(cls, place: Gallery | Room, name: str, by: User) -> str:
        code = "".join(secrets.choice(cls.ALPHABET) for _ in range(8))
        cls.objects.create(name=name, digest=digest(code), by=by, **_place_field(place))
        return f"{code[:4]}-{code[4:]}"

    @classmethod
    @transaction.atomic
    def redeem(cls, typed: str) -> str | None:
        code = "".join(filter(str.isalnum, typed.upper()))
        fresh = cls.objects.select_for_update().filter(created__gt=timezone.now() - cls.LIFETIME)
        if pairing := fresh.filter(digest=digest(code)).first():
            place = pairing.room or pairing.gallery
            assert place
            pairing.delete()
            return Key.issue(place, pairing.name, Key.Scope.KIOSK, pairing.by)
        return None
