from __future__ import annotations

from datetime import timedelta
from typing import Any

from django.db import models
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.people.models import Person
from faceweb.runtime.models import Email


class Invitation(models.Model):
    """A personal link. Someone may have several, which all work until they answer one."""

    LIFETIME = timedelta(days=7)
    KEPT_AFTER_EXPIRY = timedelta(days=180)  # so that staff can tell who never answered from who was never asked

    person = models.ForeignKey(Person, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    address = models.EmailField(blank=True)  # where it was emailed; empty if it was shown to copy
    email = models.ForeignKey(Email, models.SET_NULL, null=True, related_name="+")
    # The ids of the staff who may know the link. They are no foreign keys, since deleting an account unlearns nothing.
    holders = models.JSONField(default=list)
    declined = models.BooleanField(default=False)  # All that it can still do is make their account.

    def __str__(self) -> str:
        return f"Invitation {self.pk}"


class ChangedAddress(models.Model):
    """Someone's email address was changed at a time when these staff could have done it."""

    person = models.OneToOneField(Person, models.CASCADE, related_name="+")
    staff = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Changed address {self.pk}"

    @classmethod
    def note(cls, person: Person) -> None:
        """Saving a person does this. Only code that writes addresses in bulk needs to call it."""
        galleries = set(person.memberships.values_list("gallery", flat=True))
        staff = User.objects.filter(galleries__in=galleries, is_staff=True, is_superuser=False)
        running_all = staff.annotate(run=models.Count("galleries")).filter(run=len(galleries))
        cls.objects.update_or_create(person=person, defaults={"staff": list(running_all.values_list("pk", flat=True))})


@receiver(pre_save, sender=Person)
def _note_changed_address(instance: Person, raw: bool, update_fields: frozenset[str] | None, **_: Any) -> None:
    """Pages, the admin, imports and the API all change addresses, and none of them may forget this."""
    if raw or "email" not in (update_fields or ()):
        return
    if Person.objects.filter(pk=instance.pk).exclude(email__iexact=instance.email).exists():
        ChangedAddress.note(instance)
