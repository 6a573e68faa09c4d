"""Keeps the pinned versions at the end of pyproject.toml. They are constraints, as uv.lock would name a package index.

python .ci/pins.py              pin what was added, and drop what is no longer needed
python .ci/pins.py NAME...      also move these packages to their newest versions
python .ci/pins.py --all        move every package to its newest version
python .ci/pins.py --check      fail if the pins and the dependencies do not match
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
PINS_START = "constraint-dependencies = ["


def name_of(pin: str) -> str:
    return pin.partition("==")[0]


def versions(pins: list[str]) -> set[str]:
    """Without their markers, which each release of uv may word differently."""
    return {pin.partition(";")[0].strip() for pin in pins}


def with_pins(pins: list[str]) -> str:
    declarations = PYPROJECT.read_text().partition(PINS_START)[0]
    lines = [PINS_START, *(f'    "{pin}",' for pin in pins), "]"]
    return declarations + "\n".join(lines) + "\n"


def resolve(kept_pins: list[str]) -> list[str]:
    """Every package needed on any platform. A scratch folder keeps an old uv.lock from having a say."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, PYPROJECT.name).write_text(with_pins(kept_pins))
        command = [os.environ.get("UV", "uv"), "export", "--quiet", "--project", folder, "--python", sys.executable]
        options = ["--all-groups", "--no-emit-project", "--no-hashes", "--no-header", "--no-annotate"]
        export = subprocess.run([*command, *options], stdout=subprocess.PIPE, text=True, check=False)
    if export.returncode:
        sys.exit("The dependencies cannot be met. If a pin is in the way, name its package to let it move.")
    needed = export.stdout.splitlines()
    names = [name_of(pin) for pin in needed]
    # A marker matters only where it chooses between two versions.
    return [pin if names.count(name_of(pin)) > 1 else pin.partition(" ;")[0] for pin in needed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()

    pins = tomllib.loads(PYPROJECT.read_text())["tool"]["uv"]["constraint-dependencies"]
    needed = resolve([] if options.all else [pin for pin in pins if name_of(pin) not in options.names])
    if not options.check:
        PYPROJECT.write_text(with_pins(needed))
    elif mismatched := versions(pins) ^ versions(needed):
        sys.exit(f"Unpinned or no longer needed: {', '.join(sorted(mismatched))}. Run `python .ci/pins.py`.")


if __name__ == "__main__":
    main()
