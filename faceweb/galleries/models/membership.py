"""Who belongs to a gallery or a group, and when. A person can have several periods, so the past never changes."""

from __future__ import annotations

from datetime import date
from typing import Any, Self, TypeVar

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.fields import FoldedField
from faceweb.galleries.models.gallery import Gallery
from faceweb.people.models import Person

AnyPeriod = TypeVar("AnyPeriod", bound="Period", covariant=True)


class PeriodQuerySet(models.QuerySet[AnyPeriod]):
    def not_ended(self, day: date) -> Self:
        return self.filter(Q(until=None) | Q(until__gte=day), cancelled=False)

    def on(self, day: date) -> Self:
        return self.not_ended(day).filter(since__lte=day)


class Period(models.Model):
    since = models.DateField(
        gettext_lazy("member from"), blank=True, help_text=gettext_lazy("Leave it empty for today.")
    )
    until = models.DateField(gettext_lazy("last day"), null=True, blank=True)
    # Ended before it had begun. The row stays, so that whoever removed the person by mistake can take them back.
    cancelled = models.BooleanField(default=False, editable=False)

    class Meta:
        abstract = True

    def covers(self, day: date) -> bool:
        return not self.cancelled and self.since <= day <= (self.until or day)


class Membership(Period):
    gallery = models.ForeignKey(
        Gallery, models.CASCADE, verbose_name=gettext_lazy("gallery"), related_name="memberships"
    )
    person = models.ForeignKey(Person, models.CASCADE, verbose_name=gettext_lazy("person"), related_name="memberships")

    objects = PeriodQuerySet.as_manager()

    class Meta:
        verbose_name = gettext_lazy("membership")
        verbose_name_plural = gettext_lazy("memberships")
        constraints = [
            models.UniqueConstraint(
                name="one_open_membership",
                fields=["gallery", "person"],
                condition=Q(until=None),
                violation_error_message=gettext_lazy("They are a member already."),
            ),
            models.CheckConstraint(
                name="membership_runs_forward",
                condition=Q(until=None) | Q(until__gte=F("since")),
                violation_error_message=gettext_lazy("The last day is before the first."),
            ),
        ]

    def __str__(self) -> str:
        return _("Membership %(number)s") % {"number": self.pk}

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.since = self.since or self.gallery.today()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if self.until and not self.since:
            raise ValidationError(_("Give the first day too."))


class Group(models.Model):
    """Part of a gallery, such as a lab or a shift."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="groups")
    name = models.CharField(
        gettext_lazy("name"), max_length=100, help_text=gettext_lazy("Such as “Lab A” or “Night shift”.")
    )
    sort_name = FoldedField("name")

    class Meta:
        ordering = ["sort_name"]
        constraints = [models.UniqueConstraint(name="group_named_once", fields=["gallery", "sort_name"])]

    def __str__(self) -> str:
        return self.name


class GroupMembership(Period):
    """It counts only on days on which the person is a member of the gallery too."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="memberships")
    person = models.ForeignKey(Person, models.CASCADE, related_name="group_memberships")

    objects = PeriodQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_open_group_membership", fields=["group", "person"], condition=Q(until=None)
            ),
            models.CheckConstraint(
                name="group_membership_runs_forward", condition=Q(until=None) | Q(until__gte=F("since"))
            ),
        ]

    def __str__(self) -> str:
        return f"Group membership {self.pk}"
