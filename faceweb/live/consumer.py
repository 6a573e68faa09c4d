"""One consumer per camera. docs/api.md gives the protocol."""

import asyncio
import contextlib
import json
import logging
import time
from collections.abc import Awaitable, Callable
from enum import IntEnum
from functools import partial
from typing import Any

from autobahn.exception import Disconnected
from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings
from django.utils import translation

from faceweb.core import wording
from faceweb.live import hub
from faceweb.live.frame_queue import frames
from faceweb.live.session import Reply, Session, SharedQueries
from faceweb.live.visitor import Visitor, from_this_site
from faceweb.runtime import places
from recognition.images import Frame, UnusableImageError

GUEST_FRAME_SECONDS = 0.09
STRAINED_GUEST_FRAME_SECONDS = 5.0
MAX_INSTRUCTIONS = 20  # between two frames
TRUSTED_SECONDS = 10  # for which a camera may go on without the database confirming who may be named

logger = logging.getLogger(__name__)


class CloseCode(IntEnum):
    ACCESS_ENDED = 4403
    TIME_IS_UP = 4408
    TOO_FAST = 4429
    FAULT = 4500
    FULL = 4503


class CameraConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    def __init__(self, make_session: Callable[..., Session]) -> None:
        super().__init__()
        self._make_session = make_session
        self._is_busy = False
        self._in_thread: asyncio.Task[None] | None = None
        self._opened = self._confirmed = time.monotonic()
        self._frames = self._instructions = 0
        self._seconds = self._started = 0.0

    async def __call__(self, scope: dict[str, Any], receive: Callable[[], Awaitable[Any]], send: Any) -> None:
        """Channels' own loop starts a task for each message, and visits its one database thread before each."""
        self.scope, self.base_send = scope, send
        try:
            while (message := await receive())["type"] != "websocket.disconnect":
                await getattr(self, get_handler_name(message))(message)
        finally:
            self._leave()

    async def connect(self) -> None:
        self.session: Session = self._make_session(Visitor.of(self.scope), **self.scope["url_route"]["kwargs"])
        try:
            allowed = from_this_site(self.scope) and await hub.read(self.session.refresh, SharedQueries())
        except Exception:  # A refusal would tell the camera that its credential is wrong.
            logger.exception("A camera could not be admitted.")
            await self.accept()
            await self.close(int(CloseCode.FAULT))
            return
        if not allowed:
            await self.close()
            return
        await self.accept()
        if not places.take(is_guest=self.session.is_guest):
            await self.close(int(CloseCode.FULL))
        else:
            hub.join(self)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self not in hub.cameras:
            return
        if text_data is not None:
            self._instructions += 1
            if self._instructions > MAX_INSTRUCTIONS:
                await self._end(CloseCode.TOO_FAST)
            elif not self.session.instruct(text_data):
                await self.send(json.dumps({"faces": [], "error": "Send each frame as one binary JPEG message."}))
        elif self._is_busy:  # Daphne would queue a fast sender's frames without limit.
            await self._end(CloseCode.TOO_FAST)
        elif time.monotonic() - self._confirmed > TRUSTED_SECONDS:
            await self._end(CloseCode.FAULT)
        else:
            self._is_busy, self._instructions = True, 0
            self._take(bytes_data or b"")

    def _take(self, jpeg: bytes) -> None:
        if (urgency := self.session.urgency) is None:
            self._in_thread = asyncio.create_task(self._answer_in_thread(jpeg))
        else:
            self._started = time.monotonic()
            frames.put(partial(self._answer_now, jpeg), patience=urgency.value)

    async def _answer_now(self, jpeg: bytes) -> None:
        if self in hub.cameras:
            await self._deliver(self._reply_to(jpeg))

    async def _answer_in_thread(self, jpeg: bytes) -> None:
        if is_guest := self.session.is_guest:
            spacing = STRAINED_GUEST_FRAME_SECONDS if frames.is_strained else GUEST_FRAME_SECONDS
            await asyncio.sleep(self._started + spacing - time.monotonic())
        self._started = time.monotonic()
        thread = hub.guest_vision if is_guest else hub.vision
        await self._deliver(await asyncio.wrap_future(thread.submit(self._reply_in_language, jpeg)))

    def _reply_in_language(self, jpeg: bytes) -> Reply | None:
        with translation.override(self.session.language):
            return self._reply_to(jpeg)

    def _reply_to(self, jpeg: bytes) -> Reply | None:
        try:
            return self.session.answer(Frame(jpeg))
        except UnusableImageError as error:
            with translation.override(self.session.language):
                return {"faces": [], "error": wording.of_error(error)}
        except Exception:
            logger.exception("A frame could not be answered.")
            return None

    async def _deliver(self, reply: Reply | None) -> None:
        self._frames += 1
        self._seconds += time.monotonic() - self._started
        self._is_busy = False
        with contextlib.suppress(Disconnected):  # The camera left this moment.
            if reply is None:
                await self._end(CloseCode.FAULT)
            elif self in hub.cameras:
                await self.send(json.dumps(reply))

    async def checked(self, still_allowed: bool) -> None:
        self._confirmed = time.monotonic()
        if not still_allowed:
            await self._end(CloseCode.ACCESS_ENDED)
        elif self.session.is_guest and self._confirmed - self._opened > settings.GUEST_SECONDS:
            await self._end(CloseCode.TIME_IS_UP)

    def take_figures(self, seconds: float) -> dict[str, Any]:
        count, waited, self._frames, self._seconds = self._frames, self._seconds, 0, 0.0
        return {"label": self.session.label, "rate": count / seconds, "delay": 1000 * waited / max(count, 1)}

    async def _end(self, reason: CloseCode) -> None:
        if self in hub.cameras:
            self._leave(cut_off=reason == CloseCode.FAULT)
            await self.close(int(reason))

    def _leave(self, *, cut_off: bool = False) -> None:
        if self in hub.cameras:
            hub.cameras.remove(self)
            places.give_back(is_guest=self.session.is_guest)
            self.session.close(cut_off=cut_off)
