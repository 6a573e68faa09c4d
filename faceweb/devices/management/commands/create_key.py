from argparse import ArgumentParser
from typing import Any

from faceweb.devices.models import Key
from faceweb.galleries.access import gallery_named
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Make a key for a program, a kiosk or a fixed camera in one gallery. It is printed once and never stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--gallery", required=True)
        parser.add_argument("--scope", choices=Key.Scope.values, default="identify")
        parser.add_argument("--name", default="Program", help="shown as the camera in the history")

    def handle(self, *args: Any, gallery: str, scope: str, name: str, **options: Any) -> None:
        self.stdout.write(Key.issue(gallery_named(gallery), name[:60], scope, by=None))
