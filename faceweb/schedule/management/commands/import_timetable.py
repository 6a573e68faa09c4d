from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.db import transaction

from faceweb.core.tables import AmbiguousEncodingError
from faceweb.galleries.access import gallery_or_new
from faceweb.galleries.configuration import save_gallery
from faceweb.runtime.command import SiteCommand
from faceweb.schedule.importing import values
from faceweb.schedule.importing.contents import Contents
from faceweb.schedule.importing.files import read_timetable
from faceweb.schedule.importing.plan import Plan


class Command(SiteCommand):
    help = "Add meetings from an iCalendar, CSV or XLSX file. A second import updates them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--gallery", help="created if there is none of this name; without it, the file names them")
        parser.add_argument("--dates", choices=[values.DAY_FIRST, values.MONTH_FIRST], help="how to read 01/02/2027")
        parser.add_argument("--encoding", help="of a CSV file, such as cp1251")
        parser.add_argument("--replace", action="store_true", help="remove coming imported meetings that it lacks")

    def handle(self, *args: Any, file: Path, gallery: str | None, replace: bool, **options: Any) -> None:
        contents = _read(file, options["encoding"], options["dates"])
        with transaction.atomic():
            chosen = None if gallery is None else gallery_or_new(gallery)
            if chosen and chosen.pk is None:
                save_gallery(chosen, by=None)
            plan = Plan(contents, None, chosen)
            remarks = _remarks(plan, replace)
            outcome = plan.carry_out(replace=replace)
        for remark in remarks:
            self.note(remark)
        self.stdout.write(str(outcome))


def _read(file: Path, encoding: str | None, date_order: str | None) -> Contents:
    try:
        with file.open("rb") as opened:
            return read_timetable(opened, encoding, date_order)
    except OSError as error:
        raise CommandError(f"{file} cannot be opened: {error.strerror}.") from None
    except values.AmbiguousDateError as ambiguity:
        raise CommandError(f"{ambiguity} Add --dates {values.DAY_FIRST} or --dates {values.MONTH_FIRST}.") from None
    except AmbiguousEncodingError as ambiguity:
        options = "".join(f"\n  --encoding {each.encoding}: {each.sample}" for each in ambiguity.readings)
        raise CommandError(f"{ambiguity} Add the option that spells it right:{options}") from None


def _remarks(plan: Plan, replace: bool) -> list[str]:
    changes = plan.preview()
    lists = {
        "Left out, because they name no gallery that is being imported": plan.left_out,
        "New rooms": [room.name for room in plan.new_rooms],
        "New groups, with nobody in them yet": [group.name for each in changes for group in each.new_groups],
        "Imported earlier and not in this file; --replace removes them": [
            meeting.title for each in changes for meeting in each.not_in_file if not replace
        ],
    }
    named = [f"{label}: {', '.join(dict.fromkeys(names))}." for label, names in lists.items() if names]
    return [*plan.contents.notes, *named]
