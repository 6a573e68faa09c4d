"""A class, a team or a site."""

from __future__ import annotations

import itertools
from datetime import date
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.core.fields import FoldedField
from faceweb.core.wording import METHOD_SUMMARIES
from faceweb.people.models import ConsentState, Person, PersonQuerySet, Photo, PhotoQuerySet
from recognition import methods
from recognition.matching.threshold import Strictness

AUTOMATIC = "automatic"
STRICTNESS_CHOICES = [
    (Strictness.STANDARD.value, gettext_lazy("Standard")),
    (Strictness.STRICT.value, gettext_lazy("Strict")),
    (Strictness.STRICTEST.value, gettext_lazy("Strictest")),
]


def method_choices() -> list[tuple[str, str]]:
    named = [(name, f"{name} ({METHOD_SUMMARIES[name]})") for name in methods.METHODS]
    return [(AUTOMATIC, _("automatic (the best available)")), *named]


def method_for(choice: str) -> methods.Method:
    return methods.best_method(settings.WEIGHTS_DIR) if choice == AUTOMATIC else methods.METHODS[choice]


def time_zone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


def site_time_zone() -> str:
    return settings.TIME_ZONE


class ArchivedError(RefusedError, PermissionDenied):
    """Any page that lets it through answers 403, with its message."""


class GalleryQuerySet(models.QuerySet["Gallery"]):
    def touch(self) -> None:
        """Tell cameras, in every process, to read these galleries again."""
        self.update(revision=F("revision") + 1)


class Gallery(models.Model):
    name = models.CharField(
        gettext_lazy("name"), max_length=100, unique=True, help_text=gettext_lazy("A class, a team or a site.")
    )
    sort_name = FoldedField("name")
    slug = models.SlugField(max_length=110, unique=True, editable=False)
    time_zone = models.CharField(
        gettext_lazy("time zone"), max_length=64, choices=time_zone_choices, default=site_time_zone
    )
    method = models.CharField(gettext_lazy("method"), max_length=20, choices=method_choices, default=AUTOMATIC)
    strictness = models.CharField(
        gettext_lazy("strictness"),
        max_length=10,
        choices=STRICTNESS_CHOICES,
        default=Strictness.STANDARD.value,
        help_text=gettext_lazy(
            "Each step makes naming a stranger ten times less likely, and says “unknown” a little more often."
        ),
    )
    remote_check_in = models.BooleanField(
        gettext_lazy("allow members to check in from their own browser"), default=False
    )
    faceless_check_in = models.BooleanField(
        gettext_lazy("let everyone check in without their face"),
        default=False,
        help_text=gettext_lazy(
            "By PIN, badge, or the code on the screen alone. It helps those whom the camera misses, but a PIN "
            "can be passed to a friend. Members who have declined, or have no photos, always may."
        ),
    )
    keep_unknown_faces = models.BooleanField(
        gettext_lazy("keep thumbnails of unknown faces for a day"),
        default=False,
        help_text=gettext_lazy(
            "It lets you give a missed sighting to a member, but it stores faces of people who never agreed."
        ),
    )
    check_out = models.BooleanField(
        gettext_lazy("ask people to check out"),
        default=False,
        help_text=gettext_lazy("For work hours. Hours then run from check-in to check-out, and breaks do not count."),
    )
    observes_holidays = models.BooleanField(
        gettext_lazy("cancel meetings on the site's holidays"),
        default=True,
        help_text=gettext_lazy("Untick it for a gallery that works through them, such as a warehouse."),
    )
    threshold = models.PositiveSmallIntegerField(
        gettext_lazy("required attendance, in per cent"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(100)],
        help_text=gettext_lazy("The threshold. The home page and the reports point out who is under it."),
    )
    staff = models.ManyToManyField(
        User,
        verbose_name=gettext_lazy("staff"),
        blank=True,
        related_name="galleries",
        limit_choices_to={"is_staff": True},
    )
    assistants = models.ManyToManyField(
        User,
        verbose_name=gettext_lazy("assistants"),
        blank=True,
        related_name="assisted_galleries",
        help_text=gettext_lazy("They take attendance, and can do nothing else."),
    )
    archived = models.DateField(
        gettext_lazy("archived"), null=True, editable=False
    )  # from when it is kept only to be read
    # The memberships that archiving ended, so that it can be undone: {row number: [first day, last day or None]}.
    archived_periods = models.JSONField(default=dict, editable=False)
    is_sample = models.BooleanField(default=False, editable=False)
    sample_people = models.JSONField(default=dict, editable=False)  # made with the sample class: {uuid: name}
    revision = models.PositiveBigIntegerField(default=0, editable=False)

    objects = GalleryQuerySet.as_manager()

    class Meta:
        ordering = ["sort_name"]
        verbose_name = gettext_lazy("gallery")
        verbose_name_plural = gettext_lazy("galleries")
        constraints = [
            models.UniqueConstraint(name="one_sample_class", fields=["is_sample"], condition=models.Q(is_sample=True))
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            stem = slugify(self.name) or "gallery"
            slugs = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
            self.slug = next(slug for slug in slugs if not Gallery.objects.filter(slug=slug).exists())
        else:  # An old copy must not wind the revision back.
            editable = [field.name for field in self._meta.fields if field.editable and not field.primary_key]
            kwargs.setdefault("update_fields", [*editable, "sort_name"])
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("gallery", args=[self.slug])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    def check_not_archived(self) -> None:
        if self.archived:
            raise ArchivedError(
                _("“%(gallery)s” is archived, so it cannot be changed. Bring it back first.") % {"gallery": self}
            )

    @property
    def wanted_method(self) -> methods.Method:
        return method_for(self.method)

    def members_on(self, day: date) -> PersonQuerySet:
        return Person.objects.filter(pk__in=self.memberships.on(day).values("person"))

    def roster(self) -> PersonQuerySet:
        """Current and future members."""
        if self.archived:
            return Person.objects.none()
        return Person.objects.filter(pk__in=self.memberships.not_ended(self.today()).values("person"))

    def past_and_present(self) -> PersonQuerySet:
        return Person.objects.filter(pk__in=self.memberships.values("person"))

    def training_photos(self) -> PhotoQuerySet:
        return Photo.objects.filter(approved=True, person__in=self.roster().filter(consent=ConsentState.GIVEN))
