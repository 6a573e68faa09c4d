"""Running ONNX networks with OpenCV."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from recognition.arrays import Array

ASSETS = Path(__file__).parent / "assets"
MAX_COPIES = 2

Net = TypeVar("Net")


def read_onnx(path: Path) -> NDArray[np.uint8]:
    """OpenCV is given bytes, because on Windows it cannot open a path that is not ASCII."""
    return np.frombuffer(path.read_bytes(), np.uint8)


class Copies(Generic[Net]):
    """An OpenCV network serves one thread at a time, so another copy is loaded when two threads want it at once."""

    def __init__(self, load: Callable[[], Net]) -> None:
        self._load, self._idle = load, [load()]
        self._turns = threading.Semaphore(MAX_COPIES)

    @contextmanager
    def borrowed(self) -> Iterator[Net]:
        with self._turns:
            try:
                net = self._idle.pop()
            except IndexError:
                net = self._load()
            yield net
            self._idle.append(net)


class Network:
    """One network, which any number of cameras and threads may share."""

    def __init__(self, path: Path) -> None:
        self._copies = Copies(lambda: cv2.dnn.readNetFromONNX(read_onnx(path)))

    def __call__(self, batch: Array) -> Array:
        """Run on a float32 batch of shape (n, channels, height, width)."""
        with self._copies.borrowed() as net:
            net.setInput(batch, "data")
            return net.forward().copy()
