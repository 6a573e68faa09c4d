"""Daphne, with a limit on request bodies, and the worker that runs beside it."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from daphne.server import Server  # isort: skip  (it must install Twisted's reactor first)
from daphne import http_protocol
from django.conf import settings
from django.utils.module_loading import import_string

from faceweb.runtime.background import repeating
from recognition.images import MAX_FRAME_BYTES

ANONYMOUS_BODY_BYTES = 2**20
# A credential cannot be checked this early, so memory is bounded by the number of large bodies too.
LARGE_BODY_BYTES, MOST_LARGE_UPLOADS = 16 * 2**20, 3

_large_uploads: set["BoundedRequest"] = set()


class BoundedRequest(http_protocol.WebRequest):  # type: ignore[misc]
    """Daphne takes in a whole body before Django can refuse it, so the limit must be here."""

    _received = 0
    _is_refused = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Twisted would parse each upload on the event loop, for nothing: Django parses it again.
        super().__init__(*args, **kwargs | {"parsePOSTFormSubmission": False})

    def _refused(self, size: int) -> bool:
        has_credential = self.getHeader("authorization") or self.getCookie(settings.SESSION_COOKIE_NAME.encode())
        limit = settings.MAX_UPLOAD_BYTES if has_credential else ANONYMOUS_BODY_BYTES
        if LARGE_BODY_BYTES < size <= limit and len(_large_uploads) < MOST_LARGE_UPLOADS:
            _large_uploads.add(self)
        if size > limit:
            self._refuse("413 Too Large", f"The upload is larger than {limit // 2**20} MB. Send it in smaller parts.")
        elif size > LARGE_BODY_BYTES and self not in _large_uploads:
            self._refuse("503 Busy", "Other large uploads are under way. Try again in a minute.")
        return self._is_refused

    def _refuse(self, status: str, text: str) -> None:
        if not self._is_refused:
            self._is_refused = True
            head = f"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {len(text)}"
            self.channel.transport.write(f"{head}\r\nContent-Type: text/plain\r\n\r\n{text}".encode())
            self.channel.loseConnection()

    def process(self) -> None:
        if not self._is_refused:
            super().process()

    def finish(self) -> None:
        _large_uploads.discard(self)
        super().finish()

    def connectionLost(self, reason: object) -> None:
        _large_uploads.discard(self)
        super().connectionLost(reason)

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._refused(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self._received += len(data)
        if not self._refused(self._received):
            super().handleContentChunk(data)


def listen(endpoint: str, on_ready: Callable[[int], None]) -> bool:
    """Serve until interrupted. Returns False if the port could not be had."""
    http_protocol.WebRequest = BoundedRequest  # Daphne offers no other way to choose the class.
    server: Any = Server(
        import_string(settings.ASGI_APPLICATION),
        [endpoint],
        request_buffer_size=2**20,
        # Daphne drops a larger message without a word, so leave room for the reader to explain.
        websocket_max_message_size=4 * MAX_FRAME_BYTES,
        websocket_max_frame_size=4 * MAX_FRAME_BYTES,
        proxy_forwarded_address_header="X-Forwarded-For" if settings.BEHIND_PROXY else None,
        ready_callable=lambda: on_ready(server.listening_addresses[0][1]),
    )
    server.run()
    return bool(server.listening_addresses)


@contextmanager
def embedded_worker() -> Iterator[None]:
    """Keep one Celery worker with beat running, and start it again if it dies."""
    workers: list[subprocess.Popen[bytes]] = []

    def revive() -> None:
        if not workers or workers[0].poll() is not None:
            command = [sys.executable, "-m", "faceweb", "worker", "--embedded"]
            # In a session of its own, Ctrl-C does not reach it. It ends when its standard input closes.
            workers[:] = [subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)]

    try:
        with repeating(revive, seconds=1):
            yield
    finally:
        for worker in workers:
            worker.communicate()
