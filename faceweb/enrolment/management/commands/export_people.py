import io
from argparse import ArgumentParser
from typing import Any

from faceweb.core.spreadsheets import write_csv
from faceweb.enrolment import roster
from faceweb.galleries.access import gallery_named
from faceweb.runtime.command import SiteCommand


class Command(SiteCommand):
    help = "Print a gallery's current and future members as CSV, in order of id."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--gallery", required=True)

    def handle(self, *args: Any, gallery: str, **options: Any) -> None:
        text = io.StringIO(newline=None)
        write_csv(text, roster.export_rows(gallery_named(gallery), by=None))
        self.stdout.write(text.getvalue())
