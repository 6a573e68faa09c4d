"""What all of one process's cameras share: threads, and the regular look at the database."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import connection

from faceweb.live.station import Round, Station
from faceweb.runtime.models import Heartbeat

if TYPE_CHECKING:
    from faceweb.live.consumer import CameraConsumer

Value = TypeVar("Value")

ROUND_SECONDS = 1
VISION_THREADS = min(os.cpu_count() or 1, 4)

logger = logging.getLogger(__name__)

# First come, first served, and each camera has one frame in flight: under load, all slow down alike.
vision = ThreadPoolExecutor(VISION_THREADS, "vision")
guest_vision = ThreadPoolExecutor(1, "guests")
_reader = ThreadPoolExecutor(1, "reader")
_writer = ThreadPoolExecutor(1, "writer")

cameras: set[CameraConsumer] = set()
_rounds: set[asyncio.Task[None]] = set()


def _with_database(action: Callable[..., Value], *arguments: Any) -> Value:
    try:
        return action(*arguments)
    except Exception:
        logger.exception("A camera could not use the database.")
        connection.close()  # The next call connects afresh.
        raise


async def read(action: Callable[..., Value], *arguments: Any) -> Value:
    return await asyncio.wrap_future(_reader.submit(_with_database, action, *arguments))


def write(action: Callable[..., Value], *arguments: Any) -> Future[Value]:
    """Writes are made in order, and a locked database holds up neither frames nor reads."""
    return _writer.submit(_with_database, action, *arguments)


def is_strained() -> bool:
    return sum(camera.is_busy and not camera.station.is_guest for camera in cameras) > VISION_THREADS


def join(camera: CameraConsumer) -> None:
    cameras.add(camera)
    if not _rounds:
        task = asyncio.create_task(_go_round())
        _rounds.add(task)
        task.add_done_callback(_rounds.discard)


async def _go_round() -> None:
    reported = time.monotonic()
    while cameras:
        await asyncio.sleep(ROUND_SECONDS)
        present = list(cameras)
        with contextlib.suppress(Exception):  # It is logged, and a camera that stays unconfirmed closes itself.
            allowed = await read(_refresh, [camera.station for camera in present])
            for camera, still_allowed in zip(present, allowed, strict=True):
                await camera.checked(still_allowed)
        if (elapsed := time.monotonic() - reported) >= Heartbeat.SECONDS or not cameras:
            write(Heartbeat.beat, Heartbeat.Kind.WEB, [camera.take_figures(elapsed) for camera in cameras])
            reported += elapsed


def _refresh(stations: list[Station]) -> list[bool]:
    this_round = Round()
    return [station.refresh(this_round) for station in stations]
