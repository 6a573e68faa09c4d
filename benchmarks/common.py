"""What the benchmarks share. Those that need faces take the folder of research data that CONTRIBUTING.md describes."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
import psutil

from recognition.arrays import Image
from recognition.images import read_video, to_jpeg
from recognition.weights import SFACE, YUNET
from tests.served import Site

Value = TypeVar("Value")

LEARNED = ("builtin", "sface")
ENROLLED = {"gt": 9, "webcam": 9, "imm": 4}  # photos of each person, by set
STAFF_COOKIE = """
from django.test import Client
from faceweb.schedule.meetings import open_now
client = Client()
user = User.objects.create(username="staff", is_staff=True, is_superuser=True)
client.force_login(user, "django.contrib.auth.backends.ModelBackend")
open_now(Gallery.objects.get())
print("sessionid=" + client.session.session_key)
"""


def command_line(description: str | None) -> argparse.ArgumentParser:
    cv2.setNumThreads(1)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    return parser


@contextmanager
def scratch_site(data: Path) -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as folder, Site(Path(folder), FACEWEB_WEIGHTS_DIR=str(data / "weights")) as site:
        for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
            site.environment.pop(variable, None)
        yield site


def enrol(site: Site, people: dict[str, list[bytes]], method: str) -> float:
    """Import into the gallery "bench", and return the seconds that the command took."""
    with tempfile.TemporaryDirectory() as folder:
        for name, photos in people.items():
            Path(folder, name).mkdir()
            for number, photo in enumerate(photos):
                Path(folder, name, f"{number}.jpg").write_bytes(photo)
        words = ("import_photos", folder, "--gallery", "bench", "--method", method, "--consent", "Research data")
        return seconds(lambda: site.run(*words))


def photos_of(folder: Path, people: slice = slice(None)) -> dict[str, list[bytes]]:
    return {
        each.name: [path.read_bytes() for path in sorted(each.iterdir())] for each in sorted(folder.iterdir())[people]
    }


def as_webcam(path: Path) -> list[bytes]:
    """A video at 640x480 and 10 frames a second, encoded as the camera page does."""
    rate = cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FPS)
    frames = [to_jpeg(cv2.resize(picture.level(), (640, 480)), 80) for picture in read_video(path)]
    return [frames[int(index)] for index in np.arange(0, len(frames), rate / 10)]


def decoded(jpeg: bytes) -> Image:
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR))


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def family_of(site: Site) -> list[psutil.Process]:
    """The web processes and the worker."""
    server = psutil.Process(site.server.pid)
    return [server, *server.children(recursive=True)]


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    return sum(each.cpu_times().user + each.cpu_times().system for each in processes)


def beside_baseline(data: Path, jpegs: list[bytes], measure: Callable[[], Value]) -> tuple[Value, float]:
    """A shared machine's speed drifts, so half of the baseline is timed just before, and half just after."""
    before, measured = baseline_milliseconds(data, jpegs[::4]), measure()
    return measured, (before + baseline_milliseconds(data, jpegs[2::4])) / 2


def baseline_milliseconds(data: Path, jpegs: list[bytes]) -> float:
    """CPU per frame of what a user would assemble from OpenCV: decode, YuNet on it all, SFace on each face."""
    detector = cv2.FaceDetectorYN.create(str(data / "weights" / YUNET.name), "", (640, 480))
    aligner = cv2.FaceRecognizerSF.create(str(data / "weights" / SFACE.name), "")
    network = cv2.dnn.readNetFromONNX(str(data / "weights" / SFACE.name))  # The aligner cannot run the 8-bit file.

    def run(frames: Iterable[bytes]) -> float:
        started = time.process_time()
        for image in map(decoded, frames):
            found = detector.detect(image)[1]
            for face in () if found is None else found:
                network.setInput(cv2.dnn.blobFromImage(aligner.alignCrop(image, face), swapRB=True), "data")
                network.forward()
        return time.process_time() - started

    run(jpegs[:5])
    return 1000 * run(jpegs) / len(jpegs)
