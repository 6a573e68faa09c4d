"""Small secrets in the data folder."""

from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def write_private(path: Path, text: str) -> None:
    draft = path.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(text)
    draft.replace(path)


def kept(path: Path, make: Callable[[], str]) -> str:
    """The file's text, made once even if several processes start together."""
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_private(path, make())
    return path.read_text()
