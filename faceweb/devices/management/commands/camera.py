import contextlib
import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.core.management import CommandError

from faceweb.devices.relay.link import relay
from faceweb.devices.relay.source import Source
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Send a camera's picture to a site, as a fixed camera. It can run on any computer that reaches both."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", help="an rtsp:// address, a USB camera's number such as 0, or a video file")
        parser.add_argument("--site", required=True, metavar="URL")
        parser.add_argument("--key", default=os.environ.get("FACEWEB_CAMERA_KEY"), help="or set FACEWEB_CAMERA_KEY")
        parser.add_argument("--authority", type=Path, metavar="FILE", help="the certificate of a site with --lan")

    def handle(
        self, *args: Any, source: str, site: str, key: str | None, authority: Path | None, **options: Any
    ) -> None:
        camera = Source(source, self.note)
        if not key or not key.isascii() or not key.isprintable():
            raise CommandError("Give the camera's key with --key. An administrator makes one under Devices or Rooms.")
        if urlsplit(site).scheme not in ("http", "https"):
            raise CommandError("--site must be the site's address, such as https://faces.example.org.")
        if authority and not authority.is_file():
            raise CommandError(f"There is no file {authority}.")
        if not camera.exists:  # It is not repeated, since a mistyped address may hold a password.
            raise CommandError("The source is not an rtsp:// address, a USB camera's number or a file.")
        with contextlib.suppress(KeyboardInterrupt):
            relay(camera, site, key, authority, self.note)
            if not camera.has_given_frames:
                raise CommandError(f"{camera.name} is damaged, or in a format that cannot be read.")
