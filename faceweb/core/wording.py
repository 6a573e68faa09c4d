"""The words for the codes that `recognition` gives. Every template has the filters."""

import re
from functools import cache

from django import template
from django.utils import translation
from django.utils.translation import gettext, gettext_lazy, gettext_noop, pgettext_lazy

from recognition.causes import Cause, ExplainedError
from recognition.challenge import Failure
from recognition.guide import Hint
from recognition.quality import Flaw

register = template.Library()

# Sockets send these with many frames, so they are plain English, for `translated`.
HINTS: dict[Flaw | Hint | Failure, str] = {
    Flaw.SMALL: gettext_noop("Come closer"),
    Flaw.CUT_OFF: gettext_noop("Move to the middle"),
    Flaw.TURNED: gettext_noop("Face the camera"),
    Flaw.DARK: gettext_noop("More light, please"),
    Flaw.BLURRED: gettext_noop("Hold still"),
    Hint.NOBODY: gettext_noop("Step in front of the camera"),
    Hint.SEVERAL_PEOPLE: gettext_noop("One person at a time, please"),
    Hint.SOMEONE_ELSE: gettext_noop("This does not look like the earlier shots. Face the camera, or start again"),
    Hint.AHEAD: gettext_noop("Look at the camera"),
    Hint.LEFT: gettext_noop("Turn a little to your left"),
    Hint.RIGHT: gettext_noop("Turn a little to your right"),
    Hint.UP: gettext_noop("Lift your chin"),
    Hint.DOWN: gettext_noop("Lower your chin"),
    Hint.SMILE: gettext_noop("Smile"),
    Hint.DONE: gettext_noop("Done"),
    Failure.WRONG_WAY: gettext_noop("That was another way. Try again"),
    Failure.TOO_EARLY: gettext_noop("Wait for each arrow. Try again"),
    Failure.TOO_LATE: gettext_noop("Move a little further and sooner. Try again"),
    Failure.FLAT: gettext_noop("Turn a little further. Try again"),
}

METHOD_SUMMARIES = {
    "sface": gettext_lazy("YuNet and SFace: the most accurate"),
    "builtin": gettext_lazy("Our own small networks: the quickest, with nothing to download"),
    "fisherfaces": gettext_lazy("Paper 1: skin and dynamic template, then PCA and LDA on pixels"),
    "eigenfaces": gettext_lazy("Paper 1: skin and dynamic template, then PCA on pixels"),
    "wavelet-svd": gettext_lazy("Paper 2: skin mixture, then wavelets and singular values"),
}

# The pictures and plots of a trace, and the stages that a stopwatch times.
STAGES = {
    "foreground": gettext_lazy("Foreground"),
    "skin": gettext_lazy("Skin likelihood"),
    "mask": gettext_lazy("Cleaned mask"),
    "columns": gettext_lazy("Column projection, ears pruned"),
    "heights": gettext_lazy("Correlation against face height"),
    "bands": gettext_lazy("Wavelet bands"),
    "find": pgettext_lazy("a stage of recognition", "find"),
    "describe": pgettext_lazy("a stage of recognition", "describe"),
    "match": pgettext_lazy("a stage of recognition", "match"),
}


@cache
def translated(sentence: str, language: str) -> str:
    """For fixed sentences on the event loop, where activating a language for each frame would cost too much."""
    with translation.override(language):
        return gettext(sentence)


def of_error(error: ExplainedError) -> str:
    """An `UnusableImageError` or a `MissingWeightsError`, in the active language."""
    return gettext(error.cause.value) % error.values if error.cause else str(error)


@register.filter("error_in_words")
def of_stored_error(message: str) -> str:
    """The same for an error whose English message a job has stored. Any other text comes back as it is."""
    for cause in Cause:
        if found := _pattern(cause).fullmatch(message):
            return gettext(cause.value) % found.groupdict()
    return message


@cache
def _pattern(cause: Cause) -> re.Pattern[str]:
    """It matches the cause's English sentence, with a named group for each placeholder."""
    return re.compile(re.sub(r"%\\\((\w+)\\\)s", r"(?P<\1>.*)", re.escape(cause.value)))
