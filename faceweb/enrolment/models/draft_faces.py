from django.db import models

from faceweb.enrolment.models.drafts import DraftPhoto


class DraftFace(models.Model):
    """The vector of a ZIP's portrait, so that the preview need not describe each face again."""

    photo = models.OneToOneField(DraftPhoto, models.CASCADE, primary_key=True, related_name="face")
    method_version = models.CharField(max_length=16)
    vector = models.BinaryField()

    def __str__(self) -> str:
        return f"Face of draft photo {self.pk}"
