"""The two OpenCV Zoo networks that `sface` needs, which are not ours to ship."""

import hashlib
import os
import tempfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from recognition.causes import Cause, ExplainedError

if TYPE_CHECKING:
    from requests import RequestException

HUB = "https://huggingface.co"  # HF_ENDPOINT names a mirror.
TIMEOUT_SECONDS = 60  # of silence


class MissingWeightsError(ExplainedError):
    pass


@dataclass(frozen=True)
class WeightFile:
    repository: str
    name: str
    sha256: str

    def is_in(self, folder: Path) -> bool:
        path = folder / self.name
        return path.is_file() and _digest(path, path.stat().st_mtime_ns) == self.sha256

    def path_in(self, folder: Path | None) -> Path:
        if folder is None or not self.is_in(folder):
            is_there = folder and (folder / self.name).exists()
            raise MissingWeightsError(Cause.WEIGHTS_WRONG if is_there else Cause.WEIGHTS_MISSING, file=self.name)
        return folder / self.name

    def download(self, folder: Path) -> None:
        """Fetch from the Hugging Face Hub. Only a whole file with the right hash ever appears in `folder`."""
        import requests  # slow to import, and needed once

        address = f"{os.environ.get('HF_ENDPOINT', HUB).rstrip('/')}/{self.repository}/resolve/main/{self.name}"
        try:
            response = requests.get(address, timeout=TIMEOUT_SECONDS)
            response.raise_for_status()
        except requests.RequestException as error:
            raise MissingWeightsError(Cause.DOWNLOAD_FAILED, file=self.name, reason=_reason(error)) from error
        if hashlib.sha256(response.content).hexdigest() != self.sha256:
            raise MissingWeightsError(Cause.DOWNLOAD_WRONG, file=self.name)
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, self.name)
            draft.write_bytes(response.content)
            draft.replace(folder / self.name)


YUNET = WeightFile(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar.onnx",
    "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
)
SFACE = WeightFile(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)


def _reason(error: "RequestException") -> str:
    """The error's own text quotes the signed address that it was redirected to, which should not be logged."""
    if error.response is not None:
        return f"{urlsplit(error.response.url).hostname} answered with HTTP {error.response.status_code}"
    cause: BaseException = error
    while deeper := cause.__cause__ or cause.__context__:
        cause = deeper
    if error.request is None:
        return str(cause).rstrip(".")
    return f"the connection to {urlsplit(str(error.request.url)).hostname} failed ({cause})"


@lru_cache(maxsize=16)
def _digest(path: Path, modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
