"""Sending a source's frames to the site's socket, one at a time, and connecting again whenever that is lost."""

import json
import ssl
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import cv2
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from faceweb.core.errors import RefusedError
from faceweb.devices.relay.source import Source
from recognition import motion
from recognition.arrays import Image
from recognition.images import to_jpeg
from recognition.picture import Picture

MAX_SIDE = 1280
FRAME_MS = 100
AFTER_MOTION_SECONDS = 1  # Someone who steps up and then stands still must yet be found.
REPLY_SECONDS = 15
RETRY_SECONDS = 2


def relay(source: Source, site: str, key: str, authority: Path | None, say: Callable[[str], None]) -> None:
    """Returns when a file has ended. Raises `RefusedError` where trying again cannot help."""
    address = f"{site.rstrip('/').replace('http', 'ws', 1)}/ws/v1/camera/"
    trust = ssl.create_default_context(cafile=authority) if address.startswith("wss") else None
    is_reported = is_started = False
    while not source.has_ended:
        try:
            with connect(
                address, ssl=trust, compression=None, additional_headers={"Authorization": f"Bearer {key}"}
            ) as socket:
                say(f"Connected to {site}.")
                if not is_started:  # Only now, so that the start of a file is not lost.
                    source.start()
                is_reported, is_started = False, True
                _send_frames(source, socket, say)
        except ssl.SSLCertVerificationError:
            raise RefusedError(
                "The site's certificate is not trusted. For a site started with --lan, save the certificate from its "
                "page /certificate/, and give it with --authority."
            ) from None
        except (OSError, WebSocketException) as error:
            if isinstance(error, InvalidStatus) and error.response.status_code == HTTPStatus.FORBIDDEN:
                raise RefusedError("The site refuses this key. It is mistyped, or has been revoked.") from None
            if not is_reported:
                say(f"{site} cannot be reached. Trying again…")
            is_reported = True
            time.sleep(RETRY_SECONDS)


class _Motion:
    def __init__(self) -> None:
        self._before: Image | None = None
        self._moved_at = 0.0

    def is_moving(self, frame: Image) -> bool:
        """The picture is compared with how it was when it last moved, so that slow changes add up."""
        overview = motion.overview(Picture.of(frame))
        if motion.is_motion(motion.changed_cells(self._before, overview)):
            self._before, self._moved_at = overview, time.monotonic()
        return time.monotonic() - self._moved_at < AFTER_MOTION_SECONDS


def _send_frames(source: Source, socket: ClientConnection, say: Callable[[str], None]) -> None:
    told, scene, still_frame_due = None, _Motion(), 0.0
    while not source.has_ended:
        if (frame := source.take(seconds=1)) is None:
            continue
        taken, frame = time.monotonic(), _fitted(frame)
        soonest = FRAME_MS
        if scene.is_moving(frame) or taken >= still_frame_due:
            socket.send(to_jpeg(frame, 80))
            reply = json.loads(socket.recv(REPLY_SECONDS))
            problem = reply.get("error") or reply.get("warning") or reply.get("notice")
            if problem and problem != told:
                say(problem)
            told, soonest = problem, reply.get("next_frame_ms", FRAME_MS)
            still_frame_due = taken + reply.get("next_still_frame_ms", soonest) / 1000
        time.sleep(max(taken + soonest / 1000 - time.monotonic(), 0))


def _fitted(frame: Image) -> Image:
    scale = MAX_SIDE / max(frame.shape[:2])
    return cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else frame
