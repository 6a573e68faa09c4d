import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError

from faceweb.privacy import backups
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Save the whole site to one file. The site may be running."
    needs_database = False  # It is prepared later, where damage can be explained.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        if file.is_dir() or (file.is_file() and not backups.is_backup(file)):
            raise CommandError(f"{file} exists and is not a FaceWeb backup. Choose another name.")
        try:
            backups.back_up(file)
        except OSError as error:
            raise CommandError(f"{file} cannot be written: {error.strerror}.") from None
        except (DatabaseError, sqlite3.Error) as error:
            raise CommandError(f"Nothing was saved, and {file} was not changed: {error}.") from None
        self.stdout.write(f"Saved to {file}. It holds faces and names, so keep it as safe as the site.")
