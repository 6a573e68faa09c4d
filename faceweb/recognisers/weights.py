"""Fetching sface's weights, without anybody waiting for them."""

import logging
import threading
import time

from django.conf import settings
from filelock import FileLock

from recognition.methods import METHODS
from recognition.weights import MissingWeightsError

SECONDS_BETWEEN_TRIES = 3600

logger = logging.getLogger(__name__)
_failures: list[str] = []


def at_hand() -> bool:
    return METHODS["sface"].is_available(settings.WEIGHTS_DIR)


def why_missing() -> str:
    if not settings.DOWNLOAD_WEIGHTS:
        return "they are not in the weights folder, and downloading is off"
    return _failures[0] if _failures else "they are still being downloaded"


def fetch_in_background() -> None:
    if settings.DOWNLOAD_WEIGHTS:
        threading.Thread(target=_fetch, daemon=True).start()


def _fetch() -> None:
    while not at_hand():
        try:
            with FileLock(settings.DATA_DIR / "weights.lock"):
                for file in METHODS["sface"].weights:
                    if not file.is_in(settings.WEIGHTS_DIR):
                        file.download(settings.WEIGHTS_DIR)
        except Exception as error:
            cause = "had the wrong checksum" if isinstance(error, MissingWeightsError) else "failed"
            _failures[:] = [f"the download from the Hugging Face Hub {cause}; it is tried again every hour"]
            logger.warning("Using builtin, as sface has no weights: %s.", why_missing())
            time.sleep(SECONDS_BETWEEN_TRIES)
