"""One consumer per camera. docs/api.md gives the protocol."""

import asyncio
import json
import logging
import time
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from django.conf import settings

from faceweb.live import hub
from faceweb.live.session import Reply, Session, SharedQueries
from faceweb.live.visitor import Visitor, from_this_site
from faceweb.runtime import places
from recognition.images import Frame, UnusableImageError

GUEST_FRAME_SECONDS = 0.09
STRAINED_GUEST_FRAME_SECONDS = 5.0
MAX_INSTRUCTIONS = 20  # between two frames
TRUSTED_SECONDS = 10  # for which a camera may go on without the database confirming who may be named

logger = logging.getLogger(__name__)


class Goodbye(IntEnum):
    ACCESS_ENDED = 4403
    TIME_IS_UP = 4408
    TOO_FAST = 4429
    FAULT = 4500
    FULL = 4503


class CameraConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]
    def __init__(self, make_session: Callable[..., Session]) -> None:
        super().__init__()
        self._make_session = make_session
        self._answering: asyncio.Task[None] | None = None
        self._opened = self._confirmed = time.monotonic()
        self._frames = self._instructions = 0
        self._seconds = self._started = 0.0

    @property
    def is_busy(self) -> bool:
        return self._answering is not None

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            self._leave()

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Channels would first visit its one database thread, where a slow query would stall every frame."""
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        self.session: Session = self._make_session(Visitor.of(self.scope), **self.scope["url_route"]["kwargs"])
        try:
            allowed = from_this_site(self.scope) and await hub.read(self.session.refresh, SharedQueries())
        except Exception:  # A refusal would tell the camera that its credential is wrong.
            logger.exception("A camera could not be admitted.")
            await self.accept()
            await self.close(int(Goodbye.FAULT))
            return
        if not allowed:
            await self.close()
            return
        await self.accept()
        if not places.take(is_guest=self.session.is_guest):
            await self.close(int(Goodbye.FULL))
        else:
            hub.join(self)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self not in hub.cameras:
            return
        if text_data is not None:
            self._instructions += 1
            if self._instructions > MAX_INSTRUCTIONS:
                await self._end(Goodbye.TOO_FAST)
            elif not self.session.instruct(text_data):
                await self.send(json.dumps({"faces": [], "error": "Send each frame as one binary JPEG message."}))
        elif self.is_busy:  # Daphne would queue a fast sender's frames without limit.
            await self._end(Goodbye.TOO_FAST)
        elif time.monotonic() - self._confirmed > TRUSTED_SECONDS:
            await self._end(Goodbye.FAULT)
        else:
            self._instructions = 0
            self._answering = asyncio.create_task(self._answer(bytes_data or b""))

    async def _answer(self, jpeg: bytes) -> None:
        if is_guest := self.session.is_guest:
            spacing = STRAINED_GUEST_FRAME_SECONDS if hub.is_strained() else GUEST_FRAME_SECONDS
            await asyncio.sleep(self._started + spacing - time.monotonic())
        self._started = time.monotonic()
        try:
            reply = await asyncio.wrap_future(
                (hub.guest_vision if is_guest else hub.vision).submit(self._reply_to, jpeg)
            )
        except Exception:
            logger.exception("A frame could not be answered.")
            await self._end(Goodbye.FAULT)
            return
        self._frames += 1
        self._seconds += time.monotonic() - self._started
        self._answering = None
        if self in hub.cameras:
            await self.send(json.dumps(reply))

    def _reply_to(self, jpeg: bytes) -> Reply:
        try:
            return self.session.answer(Frame(jpeg))
        except UnusableImageError as error:
            return {"faces": [], "error": str(error)}

    async def checked(self, still_allowed: bool) -> None:
        self._confirmed = time.monotonic()
        if not still_allowed:
            await self._end(Goodbye.ACCESS_ENDED)
        elif self.session.is_guest and self._confirmed - self._opened > settings.GUEST_SECONDS:
            await self._end(Goodbye.TIME_IS_UP)

    def take_figures(self, seconds: float) -> dict[str, Any]:
        frames, waited, self._frames, self._seconds = self._frames, self._seconds, 0, 0.0
        return {"label": self.session.label, "rate": frames / seconds, "delay": 1000 * waited / max(frames, 1)}

    async def _end(self, reason: Goodbye) -> None:
        if self in hub.cameras:
            self._leave(cut_off=reason == Goodbye.FAULT)
            await self.close(int(reason))

    def _leave(self, *, cut_off: bool = False) -> None:
        if self in hub.cameras:
            hub.cameras.remove(self)
            places.give_back(is_guest=self.session.is_guest)
            self.session.close(cut_off=cut_off)
