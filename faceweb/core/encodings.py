"""Turning a file's bytes into text, or asking which of several readings is right."""

import itertools
import re
from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.errors import RefusedError

WESTERN = "cp1252"
UNICODE = ["utf-8", "utf-8-sig", "utf-16"]
LABELS = {
    WESTERN: gettext_lazy("Western European"),
    "mac-roman": gettext_lazy("Western European, from a Mac"),
    "cp1250": gettext_lazy("Central European"),
    "cp1251": gettext_lazy("Cyrillic"),
    "cp1253": gettext_lazy("Greek"),
    "cp1254": gettext_lazy("Turkish"),
    "cp1255": gettext_lazy("Hebrew"),
    "cp1256": gettext_lazy("Arabic"),
    "cp1257": gettext_lazy("Baltic"),
}
WESTERN_LETTERS = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüÿßœ\N{NO-BREAK SPACE}")
WESTERN_PUNCTUATION = re.compile(rb"\x92(?=[A-Z])| [\x96\x97] ")  # the apostrophe of O'Neil, and a dash between words
# The Western reading is taken without asking if the detector rates it this highly, compared with the next best.
MIN_LEAD_WITH_WESTERN_LETTERS = 0.9
MIN_LEAD = 1.6  # with other letters: short Turkish lists pass for Icelandic ones up to about 1.4
SAMPLE_LINES = 3
SAMPLE_WIDTH = 60
UNREADABLE = gettext_lazy("The file is not text that can be read. Save it as “CSV UTF-8” or XLSX.")


@dataclass(frozen=True)
class Reading:
    encoding: str
    label: str
    sample: str


class AmbiguousEncodingError(RefusedError):
    """The file does not say which alphabet it is in. `readings` has the likeliest first."""

    def __init__(self, readings: list[Reading]) -> None:
        super().__init__(_("The file does not say which encoding it has, and its letters can be read in several ways."))
        self.readings = readings


def decode(data: bytes, encoding: str | None = None) -> str:
    encoding = encoding or detect(data)
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise RefusedError(_("There is no encoding called “%(encoding)s”.") % {"encoding": encoding}) from None
    except UnicodeError:
        problem = _("The file cannot be read as %(encoding)s. Save it as “CSV UTF-8” or XLSX.")
        raise RefusedError(problem % {"encoding": encoding}) from None


def detect(data: bytes) -> str:
    """Unicode or `WESTERN`. Detectors are unsure on short lists, so any other encoding is for the user to confirm."""
    import chardet  # slow to import

    if data.isascii():
        return "utf-8"
    guesses = chardet.detect_all(
        data, ignore_threshold=True, include_encodings=[*UNICODE, *LABELS], max_bytes=len(data), compat_names=False
    )
    ratings = {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
    if not ratings:
        raise RefusedError(UNREADABLE)
    if (best := next(iter(ratings))) in UNICODE:
        return best
    if _is_western(data, ratings):
        return WESTERN
    raise AmbiguousEncodingError(readings(data, sorted(LABELS, key=lambda name: -ratings.get(name, 0))))


def _is_western(data: bytes, ratings: dict[str, float]) -> bool:
    special = bytes(byte for byte in set(WESTERN_PUNCTUATION.sub(b"", data)) if byte > 127)
    letters = special.decode(WESTERN, "replace")
    rivals = [rating for name, rating in ratings.items() if special.decode(name, "replace") != letters]
    own = [rating for name, rating in ratings.items() if special.decode(name, "replace") == letters]
    lead = MIN_LEAD_WITH_WESTERN_LETTERS if set(letters.lower()) <= WESTERN_LETTERS else MIN_LEAD
    return WESTERN in ratings and max(own) >= lead * max(rivals, default=0)


def readings(data: bytes, encodings: list[str]) -> list[Reading]:
    """One for each different text that these encodings give."""
    special = bytes(byte for byte in set(data) if byte > 127)
    telling = (line for line in data.splitlines() if not line.isascii())
    sample = b" / ".join(_around_first_special(line) for line in itertools.islice(telling, SAMPLE_LINES))
    found: dict[str, Reading] = {}
    for name in encodings:
        letters = special.decode(name, "replace")
        if "\N{REPLACEMENT CHARACTER}" not in letters:
            found.setdefault(letters, Reading(name, str(LABELS[name]), sample.decode(name)))
    return list(found.values())


def _around_first_special(line: bytes) -> bytes:
    first = next(place for place, byte in enumerate(line) if byte > 127)
    start = max(0, first - SAMPLE_WIDTH // 2)
    return line[start : start + SAMPLE_WIDTH]
