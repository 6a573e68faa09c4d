"""Comparing names as people would."""

import unicodedata

# Unicode does not count these as a letter with an accent.
_WITHOUT_STROKES = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th", "\u2019": "'"}
)


def loosely(name: str) -> str:
    """The same for “Ada_Lovelace”, “ada  lovelace”, and a name as macOS spells it in a folder."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def in_other_order(name: str) -> str:
    """“Ada Lovelace” for “Lovelace, Ada”. A name without exactly one comma stays as it is."""
    last, *first = name.split(",")
    return f"{first[0].strip()} {last.strip()}".strip() if len(first) == 1 else name


def folded(text: str) -> str:
    """Without case or accents, for searching and sorting: “Élodie” and “elodie” give the same."""
    letters = unicodedata.normalize("NFKD", text.replace("\0", "")).casefold().translate(_WITHOUT_STROKES)
    return " ".join("".join(letter for letter in letters if not unicodedata.combining(letter)).split())
