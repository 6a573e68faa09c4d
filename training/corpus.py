"""The labelled photos that every asset is fitted on."""

import argparse
import zlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from recognition.arrays import Array
from recognition.faces import Box, Face
from recognition.picture import Picture

WORK = Path("build/training")
LABELS = WORK / "labels.npz"
HELD_OUT_ONE_IN = 6


@dataclass(frozen=True)
class Sample:
    person: str
    picture: Picture
    faces: list[Face]  # the named person's first

    @property
    def held_out(self) -> bool:
        """No network sees these people, so that thresholds can be set on faces that are new to it."""
        return zlib.crc32(self.person.encode()) % HELD_OUT_ONE_IN == 0


def face_of(row: Array) -> Face:
    """From one of YuNet's rows: a box, five landmarks and the confidence."""
    return Face(Box(*row[:4]), row[4:14].reshape(5, 2), row[14])


def load() -> list[Sample]:
    with np.load(LABELS) as labels:
        paths, owners, rows = labels["paths"], labels["owners"], labels["rows"]
    return [
        Sample(
            Path(path).parent.name,
            Picture.of(np.asarray(cv2.imread(path))),
            [face_of(row) for row in rows[owners == index]],
        )
        for index, path in enumerate(paths)
    ]


def command_line(description: str | None) -> argparse.ArgumentParser:
    WORK.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    return argparse.ArgumentParser(description=description)
