"""What each stage saw, collected only when somebody is looking."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from recognition.arrays import Image
from recognition.faces import Box


@dataclass(frozen=True)
class Plot:
    values: list[float]
    chosen: list[bool]  # the values that the stage kept or picked


@dataclass
class Trace:
    pictures: dict[str, Image] = field(default_factory=dict)
    plots: dict[str, Plot] = field(default_factory=dict)
    outlines: list[tuple[Literal["skin", "eyes", "face"], Box]] = field(default_factory=list)


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[stage] += time.perf_counter() - started
