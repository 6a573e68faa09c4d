"""The first release, taken from this repository's history, to write the data that an upgrade must open."""

import subprocess
from pathlib import Path

from tests.served import Site

COMMIT = "bc422f9"
ROOT = Path(__file__).parents[1]


def unpack(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def call(site: Site, file: Path, function: str, *arguments: object) -> str:
    """Call a function inside `faceweb shell`. It is found by its file, since the release has other `tests`."""
    return site.run("shell", "-v0", "-c", f"import runpy; runpy.run_path({str(file)!r})[{function!r}](*{arguments!r})")
