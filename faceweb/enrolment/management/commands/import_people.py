from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import transaction

from faceweb.enrolment import roster
from faceweb.enrolment.roster_file import read_roster
from faceweb.galleries.access import gallery_or_new
from faceweb.galleries.configuration import save_gallery
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Add or update people from a CSV or XLSX file of id, name and email: all of its rows, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--gallery", required=True, help="created if there is none of this name")

    def handle(self, *args: Any, file: Path, gallery: str, **options: Any) -> None:
        try:
            with file.open("rb") as opened:
                rows = read_roster(opened)
        except OSError as error:
            raise CommandError(f"{file} cannot be opened: {error.strerror}.") from None
        with transaction.atomic():
            chosen = gallery_or_new(gallery)
            if chosen.pk is None:
                save_gallery(chosen, by=None)
            steps = roster.import_rows(chosen, rows, by=None)
        self.stdout.write(roster.summary(steps))
