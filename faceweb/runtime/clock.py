"""Judging stored times when the clock may have been set, either way."""

from datetime import datetime, timedelta

from django.utils import timezone


def around_now(margin: timedelta) -> tuple[datetime, datetime]:
    """The range of times that count as recent. One far in the future was written before the clock was set back."""
    now = timezone.now()
    return now - margin, now + margin
