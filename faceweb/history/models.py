from django.db import models
from django.utils.translation import gettext_lazy as _

from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, Photo
from faceweb.schedule.models import Meeting
from recognition.challenge import Failure
from recognition.faces import Box
from recognition.portraits import Portrait

FAILURES = {
    Failure.WRONG_WAY.value: _("Moved the wrong way"),
    Failure.TOO_EARLY.value: _("Moved too early"),
    Failure.TOO_LATE.value: _("Did not move in time"),
    Failure.GAVE_UP.value: _("Stopped halfway"),
    Failure.FLAT.value: _("Looked like a picture"),
}


class Camera(models.Model):
    class Kind(models.TextChoices):
        WATCHED = "watched", _("Staff's camera")
        KIOSK = "kiosk", _("Kiosk")
        REMOTE = "remote", _("Remote")
        PROGRAM = "program", _("Program")
        FIXED = "fixed", _("Fixed camera")

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="cameras")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=200)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(name="camera_named_once", fields=["gallery", "kind", "name"])]

    def __str__(self) -> str:
        return self.name


class Sighting(models.Model):
    """A track that settled on a person or, with none, on "unknown".

    One with a `failure` is a failed attempt at the challenge. It does not say that the person was there.
    """

    gallery = models.ForeignKey(Gallery, models.CASCADE, related_name="sightings", db_index=False)
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="sightings", db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, null=True, related_name="sightings", db_index=False)
    at = models.DateTimeField()
    score = models.FloatField(null=True)
    # The meeting for which staff had opened the camera.
    meeting = models.ForeignKey(Meeting, models.SET_NULL, null=True, related_name="+", db_index=False)
    corrected = models.BooleanField(default=False)
    # What it takes to undo a correction: whom the camera had named, and the photo that the correction added.
    first_named = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+", db_index=False)
    photo = models.ForeignKey(Photo, models.SET_NULL, null=True, related_name="+", db_index=False)
    failure = models.CharField(max_length=10, choices=FAILURES, blank=True, default="", db_default="")
    # A failure stops counting toward a pause when the person passes, or staff lift the pause.
    cleared = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["-at", "-pk"]
        indexes = [
            models.Index(name="sighting_by_time", fields=["at"]),
            models.Index(name="sighting_by_gallery", fields=["gallery", "at"]),
            models.Index(name="sighting_by_camera", fields=["camera", "at"]),
            models.Index(name="sighting_by_person", fields=["person", "at"]),
            models.Index(name="corrected_sightings", fields=["at"], condition=models.Q(corrected=True)),
            models.Index(name="failed_attempts", fields=["at"], condition=~models.Q(failure="")),
            *(
                models.Index(name=f"sighting_by_{name}", fields=[name], condition=models.Q((f"{name}__isnull", False)))
                for name in ("meeting", "first_named", "photo")
            ),
        ]

    def __str__(self) -> str:
        return f"Sighting {self.pk}"


class Snapshot(models.Model):
    """A sighting's thumbnail. An unknown face, where a gallery keeps those, also has a portrait fit to enrol."""

    sighting = models.OneToOneField(Sighting, models.CASCADE, primary_key=True, related_name="snapshot")
    taken = models.DateTimeField(db_index=True)
    box = models.JSONField(default=list)
    thumbnail = models.BinaryField()
    jpeg = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"Snapshot {self.pk}"

    @property
    def portrait(self) -> Portrait | None:
        return Portrait(bytes(self.jpeg), Box(*self.box)) if self.jpeg else None
