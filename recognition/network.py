"""Running ONNX networks with OpenCV."""

import threading
from pathlib import Path

import cv2

from recognition.arrays import Array

ASSETS = Path(__file__).parent / "assets"


class Network:
    """One loaded network, which any number of cameras and threads may share."""

    def __init__(self, path: Path) -> None:
        self._net = cv2.dnn.readNetFromONNX(str(path))
        self._lock = threading.Lock()

    def __call__(self, batch: Array) -> Array:
        """Run on a float32 batch of shape (n, channels, height, width)."""
        with self._lock:
            self._net.setInput(batch, "data")
            return self._net.forward().copy()
