"""Galleries and their members."""

from __future__ import annotations

import itertools
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.urls import reverse
from django.utils import timezone
from django.utils.text import slugify

from faceweb.accounts.models import User
from faceweb.people.models import ConsentState, Person, Photo, PhotoQuerySet
from recognition import methods
from recognition.matching.threshold import Strictness

AUTOMATIC = "automatic"


def method_choices() -> list[tuple[str, str]]:
    named = [(method.name, f"{method.name} ({method.summary})") for method in methods.METHODS.values()]
    return [(AUTOMATIC, "automatic (the best that is at hand)"), *named]


def time_zone_choices() -> list[tuple[str, str]]:
    return [(name, name.replace("_", " ")) for name in sorted(available_timezones())]


def site_time_zone() -> str:
    return settings.TIME_ZONE


class GalleryQuerySet(models.QuerySet["Gallery"]):
    def run_by(self, user: User) -> GalleryQuerySet:
        return self if user.is_superuser else self.filter(staff=user) if user.is_staff else self.none()

    def touch(self) -> None:
        """Tell cameras, in every process, to read these galleries again."""
        self.update(revision=F("revision") + 1)


class Gallery(models.Model):
    name = models.CharField(max_length=100, unique=True, help_text="A class, a team or a site.")
    slug = models.SlugField(max_length=110, unique=True, editable=False)
    time_zone = models.CharField(max_length=64, choices=time_zone_choices, default=site_time_zone)
    method = models.CharField(max_length=20, choices=method_choices, default=AUTOMATIC)
    strictness = models.CharField(
        max_length=10,
        choices=[(level.value, level.value.title()) for level in Strictness],
        default=Strictness.STANDARD.value,
        help_text="Each step makes naming a stranger ten times less likely, and says “unknown” a little more often.",
    )
    remote_check_in = models.BooleanField("allow members to check in from their own browser", default=False)
    keep_unknown_faces = models.BooleanField(
        "keep thumbnails of unknown faces for a day",
        default=False,
        help_text="It lets you give a missed sighting to a member, but it stores faces of people who never agreed.",
    )
    staff = models.ManyToManyField(User, blank=True, related_name="galleries", limit_choices_to={"is_staff": True})
    members: models.ManyToManyField[Person, Membership] = models.ManyToManyField(
        Person, through="Membership", related_name="galleries"
    )
    revision = models.PositiveBigIntegerField(default=0, editable=False)

    objects = GalleryQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "galleries"

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            stem = slugify(self.name) or "gallery"
            slugs = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
            self.slug = next(slug for slug in slugs if not Gallery.objects.filter(slug=slug).exists())
        else:  # An old copy must not wind the revision back.
            kwargs.setdefault("update_fields", [f.name for f in self._meta.fields if f.editable and not f.primary_key])
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("gallery", args=[self.slug])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    @property
    def wanted_method(self) -> methods.Method:
        return methods.best_method(settings.WEIGHTS_DIR) if self.method == AUTOMATIC else methods.METHODS[self.method]

    def members_on(self, day: date) -> models.QuerySet[Person]:
        return Person.objects.filter(pk__in=self.memberships.on(day).values("person"))

    def roster(self) -> models.QuerySet[Person]:
        """Current and future members."""
        return Person.objects.filter(pk__in=self.memberships.not_ended(self.today()).values("person"))

    def training_photos(self) -> PhotoQuerySet:
        return Photo.objects.filter(approved=True, person__in=self.roster().filter(consent=ConsentState.GIVEN))


def people_run_by(user: User) -> models.QuerySet[Person]:
    memberships = Membership.objects.filter(gallery__in=Gallery.objects.run_by(user))
    return Person.objects.all() if user.is_superuser else Person.objects.filter(pk__in=memberships.values("person"))


class MembershipQuerySet(models.QuerySet["Membership"]):
    def not_ended(self, day: date) -> MembershipQuerySet:
        return self.filter(Q(until=None) | Q(until__gte=day))

    def on(self, day: date) -> MembershipQuerySet:
        return self.not_ended(day).filter(since__lte=day)


class Membership(models.Model):
    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="memberships")
    person = models.ForeignKey(Person, models.CASCADE, related_name="memberships")
    since = models.DateField("member from", blank=True, help_text="Leave it empty for today.")
    until = models.DateField("last day", null=True, blank=True)

    objects = MembershipQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="member_once", fields=["gallery", "person"]),
            models.CheckConstraint(
                name="membership_runs_forward",
                condition=Q(until=None) | Q(until__gte=F("since")),
                violation_error_message="The last day is before the first.",
            ),
        ]

    def __str__(self) -> str:
        return f"Membership {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.since = self.since or self.gallery.today()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if self.until and not self.since:
            raise ValidationError("Give the first day too.")

    def end(self) -> None:
        """The row stays, so that the gallery's staff keep the person's record and can take them back."""
        self.until = self.gallery.today() - timedelta(days=1)
        self.since = min(self.since, self.until)
        self.save()

    def covers(self, day: date) -> bool:
        return self.since <= day <= (self.until or day)
