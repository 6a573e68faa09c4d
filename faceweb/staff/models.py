from __future__ import annotations

import uuid
from datetime import timedelta

from django.core import signing
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from faceweb.runtime.models import Email

LINK_SALT = "staff invitation"


class StaffRole(models.TextChoices):
    STAFF = "staff", _("Staff: runs their own galleries")
    ASSISTANT = "assistant", _("Assistant: only takes attendance")
    ADMINISTRATOR = "administrator", _("Administrator: everything")


ROLE_NAMES = {
    "administrator": _("Administrator"),
    "staff": pgettext_lazy("role", "Staff"),
    "assistant": _("Assistant"),
    "member": _("Member"),
}


class StaffInvitation(models.Model):
    """It is deleted when it is accepted. Its link is signed with the site's key, so the database alone gives none."""

    LIFETIME = timedelta(days=14)
    KEPT_AFTER_EXPIRY = timedelta(days=30)

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    email = models.EmailField(unique=True)  # in lower case
    role = models.CharField(max_length=13, choices=StaffRole)
    galleries = models.ManyToManyField(Gallery, related_name="+")
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires = models.DateTimeField()
    message = models.ForeignKey(Email, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["email"]

    def __str__(self) -> str:
        return f"Staff invitation {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("join_staff", args=[signing.Signer(salt=LINK_SALT, sep=".").sign(self.uuid.hex)])

    @classmethod
    def valid(cls, token: str) -> StaffInvitation | None:
        try:
            key = signing.Signer(salt=LINK_SALT, sep=".").unsign(token)
        except signing.BadSignature:
            return None
        found = cls.objects.select_for_update().filter(uuid=key).first()
        return found if found and found.is_open else None

    @property
    def role_name(self) -> str:
        return str(ROLE_NAMES[self.role])

    @property
    def gallery_names(self) -> str:
        return ", ".join(gallery.name for gallery in self.galleries.all())

    @property
    def is_open(self) -> bool:
        """Someone who is no longer an administrator must not come back by a link that they made."""
        return self.expires > timezone.now() and self.by.is_superuser and self.by.is_active

    @property
    def has_failed(self) -> bool:
        return self.message is not None and self.message.state == Email.State.FAILED
