"""A class list that waits in a `Draft`, with the choices made in its preview.

`Draft.rows` holds each row as its line and then its cells. Text that is not Unicode is kept as Latin-1, which has a
letter for every byte, so that it can be read again in another encoding. The file itself is not kept, since an erased
person could not be taken out of it.
"""

from dataclasses import replace
from typing import IO, Any

from django.db import transaction
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core import encodings
from faceweb.core.cells import DateCell, ErrorCell, UnsureNumberCell
from faceweb.core.encodings import AmbiguousEncodingError, Reading
from faceweb.core.errors import RefusedError
from faceweb.core.names import loosely
from faceweb.core.tables import MAX_BYTES, Table, is_text
from faceweb.enrolment import roster_columns
from faceweb.enrolment.models import Draft
from faceweb.enrolment.roster_columns import Layout, UnclearColumnsError
from faceweb.enrolment.roster_file import MAX_CELL_LENGTH, read_table, rows_of
from faceweb.enrolment.roster_matching import name_words
from faceweb.enrolment.roster_plan import Plan, make_plan
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person

BYTES_AS_TEXT = "latin-1"
CELL_KINDS: dict[str, type[str]] = {kind.__name__: kind for kind in (DateCell, ErrorCell, UnsureNumberCell)}


def create(gallery: Gallery | None, file: IO[bytes], by: User) -> Draft:
    data = file.read(MAX_BYTES + 1)
    answers: dict[str, Any] = {}
    encoding = None
    try:
        encoding = encodings.detect(data) if is_text(data) else None
        if encoding == encodings.WESTERN:
            answers = {"encodings": list(encodings.LABELS), "encoding": encoding}
    except AmbiguousEncodingError as error:
        answers = {"encodings": [reading.encoding for reading in error.readings]}
    table = read_table(data, BYTES_AS_TEXT if answers else encoding)
    rows = [[line, *map(_stored, cells)] for line, cells in table]
    return Draft.objects.create(gallery=gallery, by=by, is_roster=True, rows=rows, answers=answers)


def _stored(cell: str) -> str | list[str]:
    if type(cell).__name__ in CELL_KINDS:
        return [type(cell).__name__, cell[:MAX_CELL_LENGTH]]
    # PostgreSQL stores no NUL. One character past the limit is enough to have a cell refused.
    return cell.replace("\0", " ").strip(" ")[: MAX_CELL_LENGTH + 1]


class RosterDraft:
    """Its `answers` may have: encodings (those on offer), encoding, header, columns, replaces, left_out and people."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.answers = draft, draft.answers
        self.gallery = draft.gallery if draft.gallery_id else None
        self.encoding: str | None = self.answers.get("encoding")

    @property
    def needs_encoding(self) -> bool:
        return "encodings" in self.answers and not self.encoding

    def readings(self) -> list[Reading]:
        if "encodings" not in self.answers:
            return []
        text = "\n".join(" ".join(row[1:]) for row in self.draft.rows)
        return encodings.readings(text.encode(BYTES_AS_TEXT), self.answers["encodings"])

    def table(self, encoding: str | None = None) -> Table:
        encoding = encoding or self.encoding

        def read(cell: str | list[str]) -> str:
            if isinstance(cell, list):
                return CELL_KINDS[cell[0]](cell[1])
            return cell.encode(BYTES_AS_TEXT).decode(encoding, "replace") if encoding else cell

        return [(line, list(map(read, cells))) for line, *cells in self.draft.rows]

    def layout(self, table: Table) -> Layout:
        if "columns" not in self.answers:
            return roster_columns.find_layout(table) if table else Layout()
        columns = self.answers["columns"]
        doubt = "" if roster_columns.has_names(columns) else _("The names are needed: one column, or first and last.")
        return Layout(self.answers["header"], columns, doubt)

    def plan(self, by: User) -> Plan:
        """Raises `RefusedError` while a choice is missing."""
        if self.needs_encoding:
            raise RefusedError(_("Choose the sample in which the names are spelt right."))
        table = self.table()
        layout = self.layout(table)
        if layout.doubt:
            raise UnclearColumnsError(layout.doubt)
        rows = rows_of(table, layout)
        for index, row in enumerate(rows):
            if (left_out := self.answers.get("left_out", {}).get(str(row.line))) is not None:
                rows[index] = replace(row, left_out=(row.left_out or _("You left it out.")) if left_out else "")
        people = {int(line): person for line, person in self.answers.get("people", {}).items()}
        return make_plan(self.gallery, rows, by, replaces=self.answers.get("replaces", False), answers=people)


@transaction.atomic
def forget_rows_of(person: Person) -> None:
    """Take someone who is being erased out of every list that waits for confirmation."""
    for draft in Draft.objects.select_for_update().filter(is_roster=True):
        roster, lines = RosterDraft(draft), set()
        for encoding in draft.answers.get("encodings", [None]):
            table = roster.table(encoding)
            id_place = roster.layout(table).columns.get("id")
            lines |= {line for line, cells in table if _is_about(person, cells, id_place)}
        if lines:
            draft.rows = [row for row in draft.rows if row[0] not in lines]
            draft.save(update_fields=["rows"])


def _is_about(person: Person, cells: list[str], id_place: int | None) -> bool:
    ids = [cell.strip() for cell in (cells if id_place is None else cells[id_place : id_place + 1])]
    if person.code in ids or f'="{person.code}"' in ids:
        return True
    has_email = bool(person.email) and loosely(person.email) in map(loosely, cells)
    if not has_email and not name_words(person.name) <= name_words(" ".join(cells)):
        return False
    is_namesake = id_place is not None and Person.objects.filter(code__in=ids).exists()
    return not is_namesake
