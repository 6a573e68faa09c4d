import sqlite3
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError

from faceweb.privacy import backups
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Replace this site's data with a backup. Whoever this site has erased since is erased again."
    needs_database = False  # It may be damaged.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--overwrite", "--yes", action="store_true", help="replace the data that the site holds")

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        try:
            restored = backups.restore(file, overwrite=overwrite)
        except OSError as error:
            raise CommandError(
                f"{error.filename or file} cannot be used: {error.strerror}. Nothing was changed."
            ) from None
        except (DatabaseError, sqlite3.Error) as error:
            raise CommandError(
                f"The database cannot be used: {error}. Nothing was changed. If the site runs, stop it and try again."
            ) from None
        self.stdout.write("Restored. Everyone must sign in again.")
        if restored.lost:
            self.note("The database was damaged. What could be read of the decisions since the backup still holds.")
            self.note("These could not be read in full:")
            for loss in restored.lost:
                self.note(f"- {loss}")
            if restored.probably_erased:
                self.note(f"These ids are back, and were probably erased: {', '.join(restored.probably_erased)}")
        elif restored.was_damaged:
            self.note("The database was damaged, but all erasures, refusals and revoked keys were read and still hold.")
        elif restored.was_empty:
            self.note("This site was empty, so it knew of no erasures, refusals or revoked keys since the backup.")
            self.note("If there were any, repeat them.")
