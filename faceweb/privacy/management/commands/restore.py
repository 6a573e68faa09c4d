from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from faceweb.privacy import backups
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Replace this site's data with a backup. Whoever this site has erased since is erased again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", "--yes", action="store_true", help="replace the data that the site holds")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        if backups.has_data() and not overwrite:
            raise CommandError("This site already holds data. Add --overwrite to replace it.")
        try:
            backups.restore(file)
        except OSError as error:
            raise CommandError(f"{file} cannot be read: {error.strerror}. Nothing was changed.") from None
        self.stdout.write("Restored. Everyone must sign in again.")
