"""Reading a setting, with a sentence in place of a traceback if it is wrong."""

import os
from collections.abc import Callable
from typing import TypeVar
from zoneinfo import ZoneInfo

Value = TypeVar("Value")

_FLAGS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


def _read(name: str, default: Value, convert: Callable[[str], Value], expected: str) -> Value:
    text = os.environ.get(name, "").strip()
    try:
        return convert(text) if text else default
    except (ValueError, KeyError, OSError):
        raise SystemExit(f"{name} must be {expected}, not “{text}”.") from None


def flag(name: str, default: bool) -> bool:
    return _read(name, default, lambda text: _FLAGS[text.lower()], "true or false")


def number(name: str, default: int) -> int:
    return _read(name, default, lambda text: range(100_000).index(int(text)), "a whole number under 100,000")


def secret(name: str) -> str:
    """Exactly as it is given. django-environ would take one that begins with $ for the name of another variable."""
    return os.environ.get(name, "").strip()


def time_zone(name: str, default: str) -> str:
    return _read(name, default, lambda text: ZoneInfo(text).key, "a zone such as Europe/Paris")
