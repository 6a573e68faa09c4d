"""Comparing names as people would."""

import unicodedata


def loosely(name: str) -> str:
    """The same for “Ada_Lovelace”, “ada  lovelace”, and a name as macOS spells it in a folder."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())
