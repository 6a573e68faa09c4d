"""FairFace (Kärkkäinen and Joo, CC BY 4.0), split once into a half to fit on and a half to measure on.

Each photo shows another person, in the middle. The labels are its authors'. They serve to report rates by group,
and nothing is fitted to them.
"""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Photo:
    person: str
    path: Path
    age: str  # a range of years, such as "3-9"
    gender: str
    race: str


def fitting_half(data: Path) -> list[Photo]:
    """The photos that assets may be fitted on, and constants chosen on. `data` is the folder of research data."""
    return _photos(data)[0::2]


def left_out_half(data: Path) -> list[Photo]:
    """The photos that are only ever measured on."""
    return _photos(data)[1::2]


def _photos(data: Path) -> list[Photo]:
    with (data / "labels/fairface.csv").open(newline="", encoding="utf-8") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: row["person"])
    return [Photo(path=data / "faces/fairface" / row["person"] / "1.jpg", **row) for row in rows]
