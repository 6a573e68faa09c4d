"""Limits on request bodies. Daphne takes in a whole body before Django can refuse it, so they must be here."""

import asyncio
import json
import logging
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus
from operator import itemgetter
from typing import Any, ClassVar

from daphne.http_protocol import WebRequest
from django.conf import settings
from django.db import connection
from twisted.internet import threads
from twisted.internet.base import DelayedCall
from twisted.python.failure import Failure

from faceweb.runtime.counters import Count, counters

logger = logging.getLogger(__name__)

MAX_ANONYMOUS_BYTES = 2**20
LARGE_BODY_BYTES = 16 * 2**20
MAX_LARGE_BODIES = 3
POLL_SECONDS = 0.1  # between looks at what the other web processes hold
# Closing at once would reset the connection, and a client that is still sending would never read why it was refused.
LINGER_SECONDS, LINGER_IDLE_SECONDS = 10, 1

# From an Authorization header and a session key to a name for whoever holds them, or None if neither is valid.
SenderLookup = Callable[[str, str], str | None]


class Spool:
    """The temporary files of uploads, limited by the bytes that have really come. A stalled upload reserves nothing.

    The limit is for all web processes together. The one that has the largest sender makes room.
    """

    def __init__(self) -> None:
        self._sizes: dict[BoundedRequest, int] = {}
        self._watch: asyncio.TimerHandle | None = None

    def record(self, upload: "BoundedRequest", size: int) -> None:
        self._sizes[upload] = size
        self._make_room()

    def release(self, upload: "BoundedRequest") -> None:
        if self._sizes.pop(upload, None) is not None:
            self._report()

    def _make_room(self) -> None:
        self._report()
        while counters.total(Count.UPLOADED_BYTES) > MAX_LARGE_BODIES * settings.MAX_UPLOAD_BYTES:
            upload, taken = self._first_to_go()
            if upload is None or taken < max(counters.by_process(Count.LARGEST_SENDER_BYTES)):
                break
            upload.refuse(
                HTTPStatus.SERVICE_UNAVAILABLE, "busy", "Other large uploads are under way. Try again in a minute."
            )
        if self._sizes and not self._watch:  # Ours may be stalled when another process needs the room.
            self._watch = asyncio.get_running_loop().call_later(POLL_SECONDS, self._check_again)

    def _check_again(self) -> None:
        self._watch = None
        self._make_room()

    def _report(self) -> None:
        counters.set(Count.UPLOADED_BYTES, sum(self._sizes.values()))
        counters.set(Count.LARGEST_SENDER_BYTES, self._first_to_go()[1])

    def _first_to_go(self) -> tuple["BoundedRequest | None", int]:
        """The oldest unfinished upload of the sender who takes the most space, and that space."""
        taken: Counter[str | None] = Counter()
        for upload, size in self._sizes.items():
            taken[upload.sender] += size
        unfinished = [(upload, taken[upload.sender]) for upload in self._sizes if not upload.has_arrived]
        return max(unfinished, key=itemgetter(1), default=(None, 0))


class BoundedRequest(WebRequest):  # type: ignore[misc]
    """Stops reading a body that needs a credential until a thread has looked the credential up."""

    find_sender: ClassVar[SenderLookup]
    _spool = Spool()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Twisted would parse each upload on the event loop, for nothing: Django parses it again.
        super().__init__(*args, **kwargs | {"parsePOSTFormSubmission": False})
        self.sender: str | None = None
        self.has_arrived = False
        self._declared_bytes = self._received_bytes = 0
        self._is_checking = self._is_dropped = self._has_turn = False
        self._linger: DelayedCall | None = None

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        # Twisted tells a request its path only after the body.
        self._is_for_api = self.channel._path.startswith(b"/api/")
        self._declared_bytes = length or 0
        self._enforce_limits()

    def handleContentChunk(self, data: bytes) -> None:
        if not self._is_dropped:
            super().handleContentChunk(data)
            self._received_bytes += len(data)
            self._enforce_limits()

    def process(self) -> None:
        if self._is_checking:  # The end of the body was read just before the pause.
            self._check.addCallback(lambda _: self.process())
            return
        self.has_arrived = True
        if self._disconnected:
            return
        if self._is_dropped:
            self.channel.loseConnection()
        elif self._received_bytes > LARGE_BODY_BYTES:
            self._take_turn()
        else:
            self._hand_over()

    def finish(self) -> None:
        self._release()
        super().finish()

    def connectionLost(self, reason: Failure) -> None:
        self._is_dropped = True
        if self._linger and self._linger.active():
            self._linger.cancel()
        self._release()
        super().connectionLost(reason)

    def refuse(self, status: HTTPStatus, code: str, message: str) -> None:
        if self._is_dropped:
            return
        self._is_dropped = True
        self._release()
        self.content.truncate(0)
        content_type, body = "text/plain", message
        if self._is_for_api:
            content_type = "application/json"
            body = json.dumps({"error": {"code": code, "message": message, "fields": {}}})
        head = f"HTTP/1.1 {status.value} {status.phrase}\r\nConnection: close\r\nContent-Type: {content_type}"
        self.transport.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        self.channel.setTimeout(LINGER_IDLE_SECONDS)
        self._linger = self.channel.callLater(LINGER_SECONDS, self.transport.abortConnection)

    def _enforce_limits(self) -> None:
        size = max(self._declared_bytes, self._received_bytes)
        if size <= MAX_ANONYMOUS_BYTES or self._is_checking:
            return
        if self.sender is None:
            self._check_credential()
        elif size > settings.MAX_UPLOAD_BYTES:
            self._refuse_over(settings.MAX_UPLOAD_BYTES, "Send it in smaller parts.")
        else:
            self._spool.record(self, self._received_bytes)

    def _refuse_over(self, limit: int, advice: str) -> None:
        message = f"The upload is larger than {limit // 2**20} MB. {advice}"
        self.refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", message)

    def _check_credential(self) -> None:
        authorization = self.getHeader(b"authorization") or b""
        session_key = self.getCookie(settings.SESSION_COOKIE_NAME.encode()) or b""
        self._is_checking = True
        self.transport.pauseProducing()
        lookup = threads.deferToThread(self._look_up, authorization.decode("latin-1"), session_key.decode("latin-1"))
        self._check = lookup.addCallbacks(self._on_sender, self._on_lookup_failure).addCallback(self._resume)

    @classmethod
    def _look_up(cls, authorization: str, session_key: str) -> str | None:
        try:
            return cls.find_sender(authorization, session_key)
        finally:
            connection.close()

    def _on_sender(self, sender: str | None) -> None:
        self.sender = sender
        if sender is None:
            self._refuse_over(MAX_ANONYMOUS_BYTES, "To send more, sign in or use a key that is not revoked.")

    def _on_lookup_failure(self, failure: Failure) -> None:
        logger.error("The credential of an upload could not be checked.", exc_info=failure.value)
        self.refuse(HTTPStatus.SERVICE_UNAVAILABLE, "unavailable", "The database did not answer. Try again shortly.")

    def _resume(self, _: None) -> None:
        self._is_checking = False
        if self._disconnected:
            return
        self.transport.resumeProducing()
        if not self._is_dropped:
            self._enforce_limits()

    def _take_turn(self) -> None:
        """Daphne hands a body to Django through memory, so large ones take turns once they have arrived."""
        if self._is_dropped:
            return
        self._has_turn = counters.take(Count.LARGE_BODIES, MAX_LARGE_BODIES)
        if self._has_turn:
            self._hand_over()
        else:
            asyncio.get_running_loop().call_later(POLL_SECONDS, self._take_turn)

    def _hand_over(self) -> None:
        super().process()
        if self.transport is None:  # It became a WebSocket, so this request will never hear that it has ended.
            self._release()

    def _release(self) -> None:
        self._spool.release(self)
        if self._has_turn:
            self._has_turn = False
            counters.give_back(Count.LARGE_BODIES)
