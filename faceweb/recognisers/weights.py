"""Fetching sface's weights, without anybody waiting for them."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import FileLock

from recognition.methods import METHODS

MIN_RETRY_SECONDS = 5
MAX_RETRY_SECONDS = 3600

logger = logging.getLogger(__name__)


def are_available() -> bool:
    return METHODS["sface"].is_available(settings.WEIGHTS_DIR)


def why_missing() -> str:
    if not settings.DOWNLOAD_WEIGHTS:
        return _("They are not in the weights folder, and downloading is off.")
    with suppress(OSError):
        if failure := _failure_file().read_text("utf-8"):
            return _("The download failed, and is tried again by itself: %(failure)s.") % {"failure": failure}
    return _("They are still being downloaded.")


def _failure_file() -> Path:
    """One process downloads, and any of them may be asked why that failed."""
    return Path(settings.DATA_DIR, "weights-failure.txt")


def fetch_in_background() -> None:
    if settings.DOWNLOAD_WEIGHTS:
        threading.Thread(target=_fetch, daemon=True).start()


def _fetch() -> None:
    pause = MIN_RETRY_SECONDS
    _failure_file().unlink(missing_ok=True)
    while not are_available():
        try:
            with FileLock(settings.DATA_DIR / "weights.lock"):
                for file in METHODS["sface"].weights:
                    if not file.is_in(settings.WEIGHTS_DIR):
                        file.download(settings.WEIGHTS_DIR)
        except Exception as error:
            failure = str(error).rstrip(".")
            with suppress(OSError):  # A full disk may be the very cause.
                _failure_file().write_text(failure, "utf-8")
            logger.warning(
                "Using builtin, as sface has no weights: %s. The download is tried again in %s seconds.", failure, pause
            )
            time.sleep(pause)
            pause = min(2 * pause, MAX_RETRY_SECONDS)
