"""Reading a stream, a USB camera or a file, and keeping only its newest frame."""

import re
import threading
import time
from collections.abc import Callable
from pathlib import Path

import cv2

from recognition.arrays import Image

TIMEOUT_MS = 8000
DEFAULT_FRAME_RATE = 25  # for a source that does not give its own
RETRY_SECONDS = 2


class Source:
    """A thread reads frames as fast as they come, since a camera that is read slowly falls ever further behind."""

    def __init__(self, address: str, say: Callable[[str], None]) -> None:
        self._address, self._say = address, say
        self._newest: Image | None = None
        self._arrived = threading.Condition()
        self.is_stream = "://" in address
        self.is_file = not self.is_stream and Path(address).is_file()
        self.has_ended = self.has_given_frames = False

    @property
    def exists(self) -> bool:
        return self.is_stream or self._address.isdecimal() or Path(self._address).exists()

    @property
    def name(self) -> str:
        """Without a user name, a password, or the path and query, in which some cameras take them."""
        if not self.is_stream:
            return self._address
        scheme, _, rest = self._address.partition("://")
        return f"{scheme}://{re.split('[/?#]', rest.rpartition('@')[2])[0]}"

    def start(self) -> None:
        threading.Thread(target=self._keep_reading, daemon=True).start()

    def take(self, seconds: float) -> Image | None:
        """The newest frame that has not been taken yet. None if none comes in time."""
        with self._arrived:
            self._arrived.wait_for(lambda: self._newest is not None or self.has_ended, seconds)
            frame, self._newest = self._newest, None
        return frame

    def _keep_reading(self) -> None:
        is_reported = False
        while not self.has_ended:
            gave_frames = self._read_until_it_stops()
            if self.is_file:
                with self._arrived:
                    self.has_ended = True
                    self._arrived.notify()
                return
            if gave_frames or not is_reported:
                self._say(f"{self.name} gives no picture. Check its address and password. Trying again…")
            is_reported = True
            time.sleep(RETRY_SECONDS)

    def _read_until_it_stops(self) -> bool:
        capture, count, started = self._open(), 0, time.monotonic()
        rate = capture.get(cv2.CAP_PROP_FPS) or DEFAULT_FRAME_RATE
        while (frame := capture.read()[1]) is not None:
            if not count:
                self._say(f"Reading {self.name}.")
            if self.is_file:  # It is played at its own speed.
                time.sleep(max(started + count / rate - time.monotonic(), 0))
            count, self.has_given_frames = count + 1, True
            with self._arrived:
                self._newest = frame
                self._arrived.notify()
        capture.release()
        return count > 0

    def _open(self) -> cv2.VideoCapture:
        if not self.is_stream and not self.is_file:
            return cv2.VideoCapture(int(self._address) if self._address.isdecimal() else self._address)
        # With no backend named, OpenCV tries others that print the address.
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, TIMEOUT_MS]
        return cv2.VideoCapture(self._address, cv2.CAP_FFMPEG, timeouts)
