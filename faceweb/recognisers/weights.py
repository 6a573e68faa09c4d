"""Fetching sface's weights, without anybody waiting for them."""

import logging
import threading
import time

from django.conf import settings
from filelock import FileLock

from recognition.methods import METHODS

MIN_RETRY_SECONDS = 5
MAX_RETRY_SECONDS = 3600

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
    pause = MIN_RETRY_SECONDS
    while not at_hand():
        try:
            with FileLock(settings.DATA_DIR / "weights.lock"):
                for file in METHODS["sface"].weights:
                    if not file.is_in(settings.WEIGHTS_DIR):
                        file.download(settings.WEIGHTS_DIR)
        except Exception as error:
            _failures[:] = [f"{str(error).rstrip('.')}. The download is tried again by itself"]
            logger.warning("Using builtin, as sface has no weights: %s in %s seconds.", why_missing(), pause)
            time.sleep(pause)
            pause = min(2 * pause, MAX_RETRY_SECONDS)
