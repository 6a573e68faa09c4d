"""Vectors, model versions and the jobs that make them."""

from __future__ import annotations

import uuid

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core import wording
from faceweb.galleries.models.gallery import Gallery
from faceweb.people.models import Photo
from recognition import methods
from recognition.matching.model import Model, UnreadableModelError


class Description(models.Model):
    """A photo's vector under one version of a method; empty if that method could not make out the face."""

    photo = models.ForeignKey(Photo, models.CASCADE, related_name="descriptions")
    method_version = models.CharField(max_length=16)
    vector = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(name="described_once", fields=["method_version", "photo"])]

    def __str__(self) -> str:
        return f"Description of photo {self.photo_id}"


class ModelVersion(models.Model):
    """Only the version in use keeps its data; the others are a record of what was trained."""

    gallery = models.ForeignKey(Gallery, models.CASCADE, verbose_name=gettext_lazy("gallery"), related_name="versions")
    uuid = models.UUIDField(default=uuid.uuid4, editable=False)
    created = models.DateTimeField(gettext_lazy("created"), default=timezone.now)
    in_use = models.BooleanField(gettext_lazy("in use"), default=True)
    revision = models.PositiveBigIntegerField()
    method = models.CharField(gettext_lazy("method"), max_length=20)
    method_version = models.CharField(max_length=16)
    people_count = models.PositiveIntegerField(gettext_lazy("people"))
    photo_count = models.PositiveIntegerField(gettext_lazy("photos"))
    people = models.JSONField(default=list)
    health = models.JSONField(default=dict)
    data = models.BinaryField()

    class Meta:
        verbose_name = gettext_lazy("model version")
        verbose_name_plural = gettext_lazy("model versions")
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(name="one_model_in_use", fields=["gallery"], condition=Q(in_use=True))]

    def __str__(self) -> str:
        return _("Model %(number)s") % {"number": self.pk}

    @property
    def is_usable(self) -> bool:
        method = methods.METHODS[self.method]
        return method.version == self.method_version and method.is_available(settings.WEIGHTS_DIR)

    @property
    def is_readable(self) -> bool:
        try:
            Model.from_bytes(bytes(self.data))
        except UnreadableModelError:
            return False
        return True


def model_in_use(gallery: Gallery) -> ModelVersion | None:
    return gallery.versions.filter(in_use=True).defer("data").first()


class Job(models.Model):
    """One training of a gallery or, with `trial_method`, a trial that changes nothing."""

    class State(models.TextChoices):
        QUEUED = "queued", gettext_lazy("Queued")
        RUNNING = "running", gettext_lazy("Running")
        DONE = "done", gettext_lazy("Done")
        FAILED = "failed", gettext_lazy("Failed")

    PENDING = (State.QUEUED, State.RUNNING)

    gallery = models.ForeignKey(Gallery, models.CASCADE, verbose_name=gettext_lazy("gallery"), related_name="jobs")
    trial_method = models.CharField(gettext_lazy("trial method"), max_length=20, blank=True)
    state = models.CharField(gettext_lazy("state"), max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(gettext_lazy("attempts"), default=0)
    done = models.PositiveIntegerField(gettext_lazy("photos described"), default=0)
    total = models.PositiveIntegerField(gettext_lazy("photos to describe"), default=0)
    error = models.TextField(gettext_lazy("error"), blank=True)
    method_version = models.CharField(max_length=16, blank=True)
    trial_health = models.JSONField(default=dict)
    created = models.DateTimeField(gettext_lazy("created"), default=timezone.now)
    touched = models.DateTimeField(
        gettext_lazy("last active"), default=timezone.now
    )  # the last request while queued, then the last sign of life

    class Meta:
        verbose_name = gettext_lazy("job")
        verbose_name_plural = gettext_lazy("jobs")
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(
                name="one_job_waits", fields=["gallery", "trial_method"], condition=Q(state="queued")
            ),
            models.UniqueConstraint(name="one_job_runs", fields=["gallery"], condition=Q(state="running")),
        ]

    def __str__(self) -> str:
        return _("Job %(number)s") % {"number": self.pk}

    @property
    def error_text(self) -> str:
        """Errors are stored in English. Our own are shown in the reader's language."""
        return wording.of_stored_error(_(self.error)) if self.error else ""

    @property
    def is_pending(self) -> bool:
        return self.state in self.PENDING
