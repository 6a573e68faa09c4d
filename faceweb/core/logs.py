"""Logs that are safe to keep and to share."""

import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """Gives an error's kind and place. Its text may quote a name, and its address may be a secret."""

    def format(self, record: logging.LogRecord) -> str:
        if match := getattr(getattr(record, "request", None), "resolver_match", None):
            record.msg, record.args = "Error in %s", (match.route,)
        elif record.name.startswith("celery.app.trace"):
            record.msg, record.args = "A task failed.", ()
        record.exc_text = None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + str(kind.__name__)
