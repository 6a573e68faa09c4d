"""Turning a file's bytes into text, or asking which of several readings is right."""

import itertools
from dataclasses import dataclass

from faceweb.core.errors import RefusedError

WESTERN = "cp1252"
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
LABELS = {
    WESTERN: "Western European",
    "mac-roman": "Western European, from a Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
}
SAMPLE_LINES = 3
SAMPLE_WIDTH = 80
UNREADABLE = "The file is not text that can be read. Save it as “CSV UTF-8” or XLSX."


@dataclass(frozen=True)
class Reading:
    encoding: str
    label: str
    sample: str


class AmbiguousEncodingError(RefusedError):
    """The file does not say which alphabet it is in. `readings` has the likeliest first."""

    def __init__(self, readings: list[Reading]) -> None:
        super().__init__("The file does not say which encoding it has, and its letters can be read in several ways.")
        self.readings = readings


def decode(data: bytes, encoding: str | None = None) -> str:
    import chardet  # slow to import

    if encoding is None:
        guesses = chardet.detect_all(data, ignore_threshold=True, include_encodings=[*UNICODE, *LABELS])
        encoding = guesses[0]["encoding"]
        if encoding is None:
            raise RefusedError(UNREADABLE)
        if not encoding.lower().startswith("utf") and data.decode(encoding, "replace") != data.decode(
            WESTERN, "replace"
        ):
            raise AmbiguousEncodingError(
                [Reading(name, label, _sample(data.decode(name, "replace"))) for name, label in LABELS.items()]
            )
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise RefusedError(f"There is no encoding called “{encoding}”.") from None
    except UnicodeError:
        raise RefusedError(f"The file is not in the encoding {encoding}.") from None


def _sample(text: str) -> str:
    telling = (line[:SAMPLE_WIDTH] for line in text.splitlines() if not line.isascii())
    return " / ".join(itertools.islice(telling, SAMPLE_LINES))
