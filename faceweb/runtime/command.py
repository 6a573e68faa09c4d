"""What our commands share."""

import sqlite3
from collections.abc import Iterable
from typing import Any, TypeVar

from django.core.management import BaseCommand, CommandError
from django.db import Error
from tqdm import tqdm

from faceweb.core.errors import RefusedError
from faceweb.runtime import database, free_space
from recognition.weights import MissingWeightsError

Item = TypeVar("Item")


class SiteCommand(BaseCommand):
    """Prepares the data folder first, and turns a refusal into a message and a non-zero exit."""

    requires_system_checks = ["faceweb"]
    needs_database = True
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath"),
        *("--traceback", "--no-color", "--force-color", "--skip-checks"),
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.needs_database:
                database.prepare()
                free_space.enable()
            return super().execute(*args, **options)
        except RefusedError as refusal:
            raise CommandError(refusal) from None
        except MissingWeightsError as error:
            raise CommandError(f"{error} Run `faceweb serve` to fetch them, or set FACEWEB_WEIGHTS_DIR.") from None
        except (Error, sqlite3.Error) as error:
            raise CommandError(f"The database cannot be used: {error}") from None

    def note(self, text: str) -> None:
        """Progress and remarks go to standard error, so that standard output holds results alone."""
        self.stderr.write(text, style_func=str)


def progress(items: Iterable[Item], unit: str) -> Iterable[Item]:
    return tqdm(items, unit=f" {unit}", disable=None, leave=False)
