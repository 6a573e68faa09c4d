"""django-environ, with a sentence for a wrong value. It would give a traceback for "four", and take "ture" as false."""

from contextlib import suppress
from typing import Any
from zoneinfo import ZoneInfo

from environ import Env

EXPECTED = {bool: "true or false", int: "a whole number under 100,000", ZoneInfo: "a zone such as Europe/Paris"}
NUMBERS = range(100_000)
FALSE_STRINGS = ("false", "no", "off", "0")


class StrictEnv(Env):  # type: ignore[misc]
    """An empty variable counts as unset."""

    def get_value(self, var: str, cast: Any = None, default: Any = Env.NOTSET, parse_default: bool = False) -> Any:
        if cast not in EXPECTED:
            return super().get_value(var, cast, default, parse_default)
        text = self.ENVIRON.get(var, "").strip()
        if not text:
            return default
        with suppress(ValueError, KeyError, OSError):
            value = self.parse_value(text, cast)
            is_mistyped = cast is bool and not value and text.lower() not in FALSE_STRINGS
            if not is_mistyped and (cast is not int or value in NUMBERS):
                return value
        raise SystemExit(f"{var} must be {EXPECTED[cast]}, not “{text}”.")
