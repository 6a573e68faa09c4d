"""The two OpenCV Zoo networks that `sface` needs, which are not ours to ship."""

import hashlib
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from recognition.causes import Cause, ExplainedError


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
        from huggingface_hub import hf_hub_download  # slow to import, and needed once

        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            try:
                hf_hub_download(self.repository, self.name, local_dir=scratch, token=False)
            except Exception as error:
                raise MissingWeightsError(Cause.DOWNLOAD_FAILED, file=self.name, reason=_reason(error)) from error
            if not self.is_in(Path(scratch)):
                raise MissingWeightsError(Cause.DOWNLOAD_WRONG, file=self.name)
            shutil.move(Path(scratch, self.name), folder / self.name)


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


def _reason(error: BaseException) -> str:
    """The Hub's client wraps the cause in general advice, and quotes signed addresses that should not be logged."""
    causes: list[Any] = [error]
    while cause := causes[-1].__cause__:
        causes.append(cause)
    for each in causes:
        if (response := getattr(each, "response", None)) is not None:
            return f"{urlsplit(str(response.url)).hostname} answered with HTTP {response.status_code}"
        with suppress(AttributeError, RuntimeError):  # The error is not about a request.
            return f"the connection to {urlsplit(str(each.request.url)).hostname} failed ({causes[-1]})"
    return str(causes[-1]).rstrip(".")


@lru_cache(maxsize=16)
def _digest(path: Path, modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
