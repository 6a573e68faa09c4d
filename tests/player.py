"""Chromium for tests and benchmarks: its flags, and a webcam that plays a clip. player.js says how to choose one."""

import base64
import json
from pathlib import Path
from typing import Any

NO_BACKGROUND_TRAFFIC = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def play_in_browser(page: Any, reels: dict[str, list[bytes]]) -> None:
    """From the next page that it loads. It starts with the reel "empty"."""
    encoded = {name: [base64.b64encode(jpeg).decode() for jpeg in jpegs] for name, jpegs in reels.items()}
    script = Path(__file__).with_suffix(".js").read_text()
    page.add_init_script(f"{{ const REELS = {json.dumps(encoded)};\n{script} }}")
