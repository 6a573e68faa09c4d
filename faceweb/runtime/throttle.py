"""Slowing down guesses at short secrets, across all processes."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import TypeVar

from django.utils import timezone
from django.utils.translation import gettext

from faceweb.core.errors import RefusedError
from faceweb.runtime.models import Guess

Value = TypeVar("Value")

MAX_WINDOW = timedelta(days=1)


def throttled(source: str, limits: Mapping[timedelta, int], check: Callable[[], Value | None]) -> Value | None:
    """Run `check`, unless this source has made as many wrong guesses as `limits` allows within some period.

    The guess is written down first, so that many at once count too. One for which `check` gives a value is not kept.
    """
    guess, now = Guess.objects.create(source=source), timezone.now()
    theirs = Guess.objects.filter(source=source, pk__lte=guess.pk)
    for window, limit in sorted(limits.items(), reverse=True):
        if theirs.filter(at__range=(now - window, now)).count() > limit:
            guess.delete()
            raise RefusedError(_too_many_tries(window))
    if (found := check()) is not None:
        guess.delete()
    return found


def _too_many_tries(window: timedelta) -> str:
    if window <= timedelta(minutes=1):
        return gettext("There have been too many wrong tries. Wait a minute, or ask the staff to mark you.")
    return gettext("There have been too many wrong tries. Wait a while, or ask the staff to mark you.")


def forget_old() -> None:
    Guess.objects.filter(at__lt=timezone.now() - MAX_WINDOW).delete()
