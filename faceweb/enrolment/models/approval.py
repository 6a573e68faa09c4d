from django.db import models

from faceweb.accounts.models import User
from faceweb.people.models import Person


class PhotoReview(models.Model):
    """What staff last decided about the photos that a member took, for the member to read."""

    MAX_REASON_LENGTH = 300

    person = models.OneToOneField(Person, models.CASCADE, related_name="photo_review")
    at = models.DateTimeField(auto_now=True)
    approved = models.BooleanField()
    count = models.PositiveSmallIntegerField()
    reason = models.CharField(max_length=MAX_REASON_LENGTH, blank=True)

    def __str__(self) -> str:
        return f"Photo review {self.pk}"


class PhotoAlert(models.Model):
    """Whether someone on the staff has yet to hear that photos wait, and when they last did."""

    user = models.OneToOneField(User, models.CASCADE, related_name="+")
    has_news = models.BooleanField(default=True)
    link = models.TextField()  # The scheduler has no request from which to learn the site's address.
    sent = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Photo alert {self.pk}"
