from __future__ import annotations

import hashlib
import itertools
import re
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AbstractUser, Group, Permission
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

STAFF_PERMISSIONS = (
    *("view_gallery", "add_gallery", "change_gallery", "view_modelversion", "view_job"),
    *("view_membership", "add_membership", "change_membership"),
    *("view_person", "change_person", "view_photo", "delete_photo", "view_consent"),
)


def digest(secret: str) -> str:
    """How keys, codes and invitations are stored. They are random, so one quick hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Role(models.TextChoices):
    ADMINISTRATOR = "administrator", _("Administrator: everything")
    STAFF = "staff", _("Staff: their own galleries")
    MEMBER = "member", _("Member: their own record")


class User(AbstractUser):
    draws_on_site = models.BooleanField(
        _("may add any of the site's people"),
        default=False,
        help_text=_(
            "For staff whose students take other courses. Without it, an administrator approves each such list."
        ),
    )
    last_language = models.CharField(max_length=10, default="", db_default="", editable=False)

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        if kwargs.get("update_fields") is None:
            self.groups.set([_staff_group()] if self.is_staff else [])

    @property
    def language(self) -> str:
        """The language to write to them in."""
        return self.last_language or settings.SITE_LANGUAGE

    @property
    def role(self) -> Role:
        return Role.ADMINISTRATOR if self.is_superuser else Role.STAFF if self.is_staff else Role.MEMBER

    @role.setter
    def role(self, role: Role) -> None:
        self.is_superuser, self.is_staff = role == Role.ADMINISTRATOR, role != Role.MEMBER


def is_only_administrator(user: User) -> bool:
    """Call it within a transaction. The lock stops two administrators from demoting each other at once."""
    administrators = User.objects.filter(is_superuser=True, is_active=True).order_by("pk").select_for_update()
    return list(administrators) == [user]


def free_username(email: str) -> str:
    """A user name made from the first part of an address, which no account has yet."""
    stem = re.sub(r"[^\w.+-]", "", email.rpartition("@")[0].lower())[:100] or "user"
    names = itertools.chain([stem], (f"{stem}{number}" for number in itertools.count(2)))
    return next(name for name in names if not User.objects.filter(username__iexact=name).exists())


def _staff_group() -> Group:
    group, _ = Group.objects.get_or_create(name="Staff")
    group.permissions.set(Permission.objects.filter(codename__in=STAFF_PERMISSIONS))
    return group


class AuditEntry(models.Model):
    """It refers to people by number and never by name, so that it may outlive them."""

    class Action(models.TextChoices):
        EXPORT = "export", _("Export")
        ERASURE = "erasure", _("Erasure")
        REQUEST = "request", _("Erasure request")
        ROLE = "role", _("Role")
        SIGN_ON = "sign-on", _("Single sign-on")
        KEY = "key", _("Key")
        SHARING = "sharing", _("Shared people")
        GALLERY = "gallery", _("Gallery")
        MERGE = "merge", pgettext_lazy("audit log", "Merge")
        RESTORE = "restore", pgettext_lazy("audit log", "Restore")

    at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", verbose_name=_("account"))
    action = models.CharField(_("action"), max_length=10, choices=Action)
    detail = models.CharField(_("detail"), max_length=200)

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit log")

    def __str__(self) -> str:
        return self.detail


def audit(by: User | None, action: AuditEntry.Action, detail: str) -> None:
    AuditEntry.objects.create(by=by, action=action, detail=detail[:200])
