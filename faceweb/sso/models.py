from django.db import models

from faceweb.accounts.models import User


class Link(models.Model):
    """Who an account is at a provider. Addresses change and are given out again; a subject never is."""

    user = models.ForeignKey(User, models.CASCADE, related_name="sso_links")
    issuer = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_account_per_subject", fields=["issuer", "subject"]),
            models.UniqueConstraint(name="one_subject_per_account", fields=["issuer", "user"]),
        ]

    def __str__(self) -> str:
        return f"Link {self.pk}"
