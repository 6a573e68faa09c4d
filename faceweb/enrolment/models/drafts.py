from __future__ import annotations

from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.galleries.models import Gallery
from recognition.faces import Box
from recognition.portraits import Portrait


class Draft(models.Model):
    """An uploaded roster or ZIP, waiting to be previewed and confirmed."""

    LIFETIME = timedelta(hours=6)

    # A ZIP always has a gallery. A list with a course column may have none: see `RosterDraft.gallery`.
    gallery: models.ForeignKey[Gallery | None, Gallery] = models.ForeignKey(  # type: ignore[misc]
        Gallery, models.CASCADE, null=True, related_name="drafts"
    )
    by = models.ForeignKey(User, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    is_roster = models.BooleanField()
    rows = models.JSONField(default=list)
    answers = models.JSONField(default=dict)  # what was chosen in the preview

    def __str__(self) -> str:
        return f"Draft {self.pk}"

    def get_absolute_url(self) -> str:
        if self.gallery_id is None:
            return reverse("draft_for_site", args=[self.pk])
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
