"""What all of one process's cameras share: threads, and the regular look at the database."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import Error, InterfaceError, OperationalError, connection

from faceweb.live.outbox import outbox
from faceweb.live.session import Session, SharedQueries
from faceweb.runtime.models import Heartbeat

if TYPE_CHECKING:
    from faceweb.live.consumer import CameraConsumer

Value = TypeVar("Value")

REFRESH_SECONDS = 1

logger = logging.getLogger(__name__)

# For enrolment and /try/, whose frames can be slow. Those of attendance go through `frame_queue`.
vision = ThreadPoolExecutor(1, "vision")
guest_vision = ThreadPoolExecutor(1, "guests")
_reader = ThreadPoolExecutor(1, "reader")

cameras: set[CameraConsumer] = set()
_refreshing: set[asyncio.Task[None]] = set()


def _with_database(action: Callable[..., Value], *arguments: Any) -> Value:
    """This thread's connection may have died since it was last used, so a fresh one gets a second try."""
    try:
        return action(*arguments)
    except Error:
        connection.close()
    try:
        return action(*arguments)
    except Error:
        logger.warning("Cameras cannot read the database.")
        connection.close()
        raise


async def read(action: Callable[..., Value], *arguments: Any) -> Value:
    return await asyncio.wrap_future(_reader.submit(_with_database, action, *arguments))


def join(camera: CameraConsumer) -> None:
    cameras.add(camera)
    if not _refreshing:
        task = asyncio.create_task(_keep_refreshing())
        _refreshing.add(task)
        task.add_done_callback(_refreshing.discard)


async def _keep_refreshing() -> None:
    reported, queries = time.monotonic(), SharedQueries()
    while cameras:
        await asyncio.sleep(REFRESH_SECONDS)
        present = list(cameras)
        with contextlib.suppress(Exception):  # It is logged, and a camera that stays unconfirmed closes itself.
            allowed = await read(_refresh, [camera.session for camera in present], queries)
            for camera, still_allowed in zip(present, allowed, strict=True):
                if still_allowed is not None:
                    await camera.checked(still_allowed)
        if (elapsed := time.monotonic() - reported) >= Heartbeat.SECONDS or not cameras:
            figures = [camera.take_figures(elapsed) for camera in cameras]
            outbox.put(Heartbeat.beat, Heartbeat.Kind.WEB, figures, replacing=Heartbeat)
            reported += elapsed


def _refresh(sessions: list[Session], queries: SharedQueries) -> list[bool | None]:
    """Whether each may go on. None is for one that failed: its fault must not stop the others."""
    queries.look_again()
    allowed: list[bool | None] = []
    for session in sessions:
        try:
            allowed.append(session.refresh(queries))
        except (OperationalError, InterfaceError):
            raise  # The database is down for all of them.
        except Exception:
            logger.exception("A camera could not be refreshed.")
            allowed.append(None)
    return allowed
