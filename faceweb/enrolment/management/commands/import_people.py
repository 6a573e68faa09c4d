from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import transaction

from faceweb.core.encodings import AmbiguousEncodingError
from faceweb.enrolment import roster
from faceweb.enrolment.roster_columns import FIELDS, UnclearColumnsError, plain
from faceweb.enrolment.roster_file import Row, read_roster
from faceweb.enrolment.roster_plan import Plan, make_plan
from faceweb.galleries.access import gallery_or_new
from faceweb.runtime.command import SiteCommand

COLUMN_HINT = (
    "Say what the columns are, by title or number, as in --column id=Number --column name=2. "
    "If there are no ids, give --column id= with nothing after it."
)


class Command(SiteCommand):
    help = "Add or update people from a class list in CSV or XLSX: all of its rows, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--gallery", help="created if there is none of this name; without it, the course column")
        parser.add_argument("--encoding", help="of a CSV file, such as cp1251")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="FIELD=HEADER",
            help=f"a column's title or number, for one of: {', '.join(FIELDS)}",
        )
        parser.add_argument("--replace", action="store_true", help="end the memberships of those who are not listed")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")

    def handle(self, *args: Any, file: Path, gallery: str | None, dry_run: bool, **options: Any) -> None:
        rows = _read(file, options["encoding"], dict(map(_column, options["column"])))
        if gallery is None and not any(row.course for row in rows):
            raise CommandError("The list has no course column. Give --gallery, or --column course=HEADER.")
        with transaction.atomic():
            chosen = None if gallery is None else gallery_or_new(gallery)
            plan = make_plan(chosen, rows, None, replaces=options["replace"])
            roster.check(plan)
            if not dry_run:
                roster.carry_out(plan, None)
        self._remark(plan, rows)
        self.stdout.write(roster.summary(plan) + (" This was a dry run." if dry_run else ""))

    def _remark(self, plan: Plan, rows: list[Row]) -> None:
        for note in plan.notes:
            self.note(note)
        for row in rows:
            if row.left_out:
                self.note(f"Line {row.line} is left out: {row.left_out}")
        for course in plan.courses:
            for person in course.leaving:
                self.note(f"{person.name} ({person.code}) leaves {course.gallery}.")


def _column(option: str) -> tuple[str, str]:
    name, equals, title = option.partition("=")
    fields = {plain(field): field for field in FIELDS}
    if not equals or plain(name) not in fields:
        raise CommandError(f"--column takes FIELD=HEADER, where FIELD is one of: {', '.join(FIELDS)}.")
    return fields[plain(name)], title.strip()


def _read(file: Path, encoding: str | None, columns: dict[str, str]) -> list[Row]:
    try:
        with file.open("rb") as opened:
            return read_roster(opened, encoding, columns)
    except OSError as error:
        raise CommandError(f"{file} cannot be opened: {error.strerror}.") from None
    except UnclearColumnsError as error:
        raise CommandError(f"{error} {COLUMN_HINT}") from None
    except AmbiguousEncodingError as error:
        options = [f"  --encoding {each.encoding} ({each.label}): {each.sample}" for each in error.readings]
        raise CommandError("\n".join([f"{error} Give the one that spells the names right:", *options])) from None
