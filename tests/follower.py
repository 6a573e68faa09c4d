"""Someone who does what the challenge asks: at a socket, or in front of Chromium's webcam."""

import base64
import json
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from recognition import methods
from recognition.arrays import Array, Image
from recognition.faces import Face
from recognition.head_check import CLEAR_TURN
from recognition.images import to_jpeg
from recognition.picture import Picture
from tests.faces import head, scene, warped
from tests.served import Camera

Poses = Mapping[str, Image | bytes]  # a frame for each prompt
PROMPT_KEPT_SECONDS = 0.8  # after which the page says to look at the camera


@cache
def poses_of(person: int) -> dict[str, Image]:
    """One of ORL's people, who was enrolled from shots 1 to 5 at least. Real turns are used where ORL has them."""
    poses = puppet(scene(head(person)))
    ahead = face_in(poses["ahead"])
    for shot in (scene(head(person, number)) for number in range(10, 1, -1)):
        if ahead and (face := face_in(shot)) and abs(face.turn - ahead.turn) >= CLEAR_TURN:
            poses["left" if face.turn > ahead.turn else "right"] = shot
    return poses


def puppet(frame: Image) -> dict[str, Image]:
    """All five poses from one frontal picture, by draping it over a rough head. The check cannot stop such a thing."""
    ahead = face_in(frame)
    assert ahead

    def turned(sign: int) -> Image:
        """No further than it must be, since it looks less and less like the person."""
        for amount in np.arange(0.6, 1.3, 0.1):
            image = _draped(frame, ahead, sign * amount)
            if (face := face_in(image)) and sign * (face.turn - ahead.turn) >= CLEAR_TURN:
                break
        return image

    nods = {"up": _draped(frame, ahead, -0.25j), "down": _draped(frame, ahead, 0.25j)}
    return {"ahead": frame, "left": turned(1), "right": turned(-1), **nods}


def face_in(frame: Image) -> Face | None:
    """As a camera places it once it has followed it for a frame or two."""
    picture, watcher = Picture.of(frame), methods.load("builtin").finder.watch()
    watcher.see(picture)
    return next(iter(watcher.see(picture)), None)


def _draped(frame: Image, face: Face, shift: complex) -> Image:
    """Move each point by `shift` times its height above the ears."""
    left_eye, right_eye, nose = face.landmarks[:3] @ [1, 1j]
    eye_distance = abs(right_eye - left_eye)

    def height(points: Array) -> Array:
        offsets = (points - nose) / eye_distance
        skull = 0.8 * np.exp(-(offsets.real**2) / 1.1 - (offsets.imag / 2) ** 4)
        brows_and_lips = 0.2 * np.cos(5.5 * offsets.imag) * skull
        return eye_distance * (skull + brows_and_lips + 0.25 * np.exp(-(abs(offsets) ** 2) / 0.3) - 0.55)

    return warped(frame, lambda points: points + shift * height(points))


def prompt_in(reply: Any) -> str | None:
    return next((face["challenge"] for face in reply["faces"] if "challenge" in face), None)


class Reactions:
    """The pose of someone who takes each new prompt up after `delay()` seconds."""

    def __init__(self, delay: Callable[[], float]) -> None:
        self._delay = delay
        self._pose = self._prompt = "ahead"
        self._due = self._prompted = 0.0

    def read(self, now: float, prompt: str | None) -> None:
        if prompt:
            self._prompted = now
        elif now - self._prompted > PROMPT_KEPT_SECONDS:
            prompt = "ahead"
        if prompt and prompt != self._prompt:
            self._pose, self._prompt, self._due = self.pose(now), prompt, now + self._delay()

    def pose(self, now: float) -> str:
        return self._prompt if now >= self._due else self._pose


def follow(
    camera: Camera,
    poses: Poses,
    delay: Callable[[], float] = lambda: 0,
    interval: float = 0.03,
    seconds: float = 60,
    until: Callable[[Any], object] = lambda reply: "greeting" in reply,
) -> Any:
    """Send a frame every `interval` and follow the prompts. Returns the reply with the greeting."""
    reactions, deadline = Reactions(delay), time.monotonic() + seconds
    while (sent := time.monotonic()) < deadline:
        reply = camera.show(poses[reactions.pose(sent)])
        if until(reply):
            return reply
        reactions.read(time.monotonic(), prompt_in(reply))
        time.sleep(max(sent + interval - time.monotonic(), 0))
    raise TimeoutError("The challenge did not end in time.")


def follow_in_browser(page: Any, poses: Mapping[str, Image]) -> None:
    """From the next page that it loads, this browser's webcam shows someone who follows the prompts."""
    jpegs = {prompt: base64.b64encode(to_jpeg(frame)).decode() for prompt, frame in poses.items()}
    script = Path(__file__).with_suffix(".js").read_text()
    page.add_init_script(f"{{ const JPEGS = {json.dumps(jpegs)};\n{script} }}")
