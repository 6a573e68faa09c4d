"""Reading a class list as Excel, learning platforms and people really save it."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import IO

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _

from faceweb.core.cells import DateCell, ErrorCell, UnsureNumberCell
from faceweb.core.errors import RefusedError
from faceweb.core.languages import grouped
from faceweb.core.tables import MAX_BYTES, Table, read_tables
from faceweb.enrolment import roster_columns
from faceweb.enrolment.roster_columns import FIELD_LABELS, Layout, UnclearColumnsError, plain

MAX_CELL_LENGTH = 1000  # in the columns that are used
MAX_LENGTHS = {"name": 200, "id": 64, "email": 254, "course": 100, "group": 100}
FORMULA_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}  # as CSV has them
TOTAL = re.compile(r"\d+ [^\W\d]+( [^\W\d]+)?\.?|(total|count|sum|number of)\b\D*\d+\D*", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    line: int
    code: str
    name: str
    email: str
    problem: str = ""
    course: str = ""
    groups: tuple[str, ...] = ()
    left_out: str = ""  # why it is not imported


def read_roster(file: IO[bytes], encoding: str | None = None, columns: Mapping[str, str] | None = None) -> list[Row]:
    """Raises `RefusedError` if the file as a whole cannot be understood. For `columns`, see `find_layout`."""
    table = read_table(file.read(MAX_BYTES + 1), encoding, list((columns or {}).values()))
    layout = roster_columns.find_layout(table, columns)
    if layout.doubt:
        raise UnclearColumnsError(layout.doubt)
    return rows_of(table, layout)


def read_table(data: bytes, encoding: str | None = None, titles: Collection[str] = ()) -> Table:
    tables = read_tables(data, encoding, known_titles=lambda top: roster_columns.known_titles(top, titles))
    if not tables:
        raise RefusedError(_("The file is empty."))
    if len(tables) > 1:
        raise RefusedError(_("More than one sheet could be the list. Keep only the one that you mean."))
    return tables[0]


def rows_of(table: Table, layout: Layout) -> list[Row]:
    titles = roster_columns.titles_in(table, layout.header)
    keys = list(map(plain, titles))
    body = [(line, cells) for line, cells in table if line > layout.header and not _repeats(cells, keys)]
    if not body:
        raise RefusedError(_("The list has a header but no people."))
    rows = [_row(line, cells, layout, len(titles or body[0][1])) for line, cells in body]
    if roster_columns.is_canvas(titles):
        rows = _from_canvas(rows, [dict(zip(keys, cells, strict=False)) for _line, cells in body])
    elif "group" in layout.columns and keys[layout.columns["group"] :][:1] == ["groups"]:
        rows = [replace(row, groups=_parts(row.groups, "[,;]")) for row in rows]  # as Moodle lists them
    for index, (_line, cells) in enumerate(body):
        if any(cell.endswith("_previewuser") for cell in cells):
            rows[index] = replace(rows[index], left_out=_("Blackboard's preview user."))
    if len(rows) > 1 and _is_total(body[-1][1]):
        rows[-1] = replace(rows[-1], left_out=_("It looks like a total."))
    return [replace(row, problem=row.problem or _row_problem(row)) for row in rows]


def _repeats(cells: list[str], keys: list[str]) -> bool:
    """A list that was made for printing has its header on every page."""
    return len(cells) == len(keys) and all(plain(cell) == key for cell, key in zip(cells, keys, strict=True))


def _row(line: int, cells: list[str], layout: Layout, width: int) -> Row:
    used = {name: cells[place] for name, place in layout.columns.items() if place < len(cells)}
    if any(len(cell.strip()) > MAX_CELL_LENGTH for cell in used.values()):
        raise RefusedError(
            _("Line %(line)s has a cell of more than %(limit)s characters. Is a quotation mark missing?")
            % {"line": line, "limit": grouped(MAX_CELL_LENGTH)}
        )
    values = dict.fromkeys(roster_columns.FIELDS, "") | {name: _tidy(cell) for name, cell in used.items()}
    halves = f"{values['first name']} {values['last name']}".strip()
    name = halves if halves and {"first name", "last name"} <= set(layout.columns) else values["name"]
    problem = next(filter(None, (_cell_problem(field, cell) for field, cell in used.items())), "")
    if any(map(str.strip, cells[max(width, *(place + 1 for place in layout.columns.values())) :])):
        problem = _("It has more cells than the header. Put quotation marks around a name with a comma.")
    groups = (values["group"],) if values["group"] else ()
    return Row(line, values["id"], name, values["email"], problem, values["course"], groups)


def _tidy(cell: str) -> str:
    cell = re.sub(r'^="(.*)"$', r"\1", cell.strip())  # how some programs protect leading zeros from Excel
    return " ".join(re.sub(r"[\x00-\x1f\u200b\ufeff]", " ", unicodedata.normalize("NFC", cell)).split())


def _cell_problem(field: str, cell: str) -> str:
    column = FIELD_LABELS[field]
    if isinstance(cell, ErrorCell) or cell.strip() in FORMULA_ERRORS:
        return _("The column “%(column)s” has %(cell)s, the error of a formula.") % {"column": column, "cell": cell}
    if isinstance(cell, DateCell) and field not in ("course", "group"):
        return _(
            "The column “%(column)s” has a date or a time, %(cell)s. Format it as text and type the value again."
        ) % {"column": column, "cell": cell}
    if isinstance(cell, UnsureNumberCell) and field == "id":
        return _("The id is stored as %(cell)s, but may show or have had other digits. Format that column as text.") % {
            "cell": cell
        }
    if re.search(r"\n.*[,;\t]", cell):
        return _("A cell runs on over several lines. Is a quotation mark missing?")
    return ""


def _row_problem(row: Row) -> str:
    if not row.name:
        return _("The name is missing.")
    longest_group = max(row.groups, key=len, default="")
    values = {"name": row.name, "id": row.code, "email": row.email, "course": row.course, "group": longest_group}
    for field, text in values.items():
        column, limit = FIELD_LABELS[field], MAX_LENGTHS[field]
        if len(text) > limit:
            return _("The column “%(column)s” has more than %(limit)s characters.") % {"column": column, "limit": limit}
    if _was_damaged(row.name):
        return _("“%(name)s” was garbled when the file was saved. Export it again, as “CSV UTF-8” or XLSX.") % {
            "name": row.name
        }
    if re.fullmatch(r"\d[.,]\d+E\+\d+", row.code, re.IGNORECASE):
        return _("A spreadsheet has shortened the id to %(id)s. Format that column as text and save again.") % {
            "id": row.code
        }
    try:
        if row.email:
            validate_email(row.email)
    except ValidationError:
        return _("“%(email)s” is not an email address.") % {"email": row.email}
    return ""


def _was_damaged(name: str) -> bool:
    """No reading mends these: a program replaced the letters that it lacked, or took UTF-8 for Western text."""
    if "\N{REPLACEMENT CHARACTER}" in name or any("?" in word.rstrip("?)") or "??" in word for word in name.split()):
        return True
    try:
        return name.encode("cp1252").decode() != name
    except UnicodeError:
        return False


def _from_canvas(rows: list[Row], records: list[dict[str, str]]) -> list[Row]:
    """Canvas writes “Last, First”, joins a student's sections with “and”, and adds rows that are nobody."""
    sections = {group for row in rows for group in row.groups}
    people = []
    for row, record in zip(rows, records, strict=True):
        if not record.get("id", "").strip():
            continue  # Points Possible, and the posting policy
        last, _comma, first = row.name.partition(", ")
        name = f"{first} {last}".strip()
        is_test = name == "Test Student" and not record.get("sisuserid", "").strip()
        parts = _parts(row.groups, ",? and |, ")
        groups = parts if sections & set(parts) else row.groups
        left_out = _("Canvas's test student.") if is_test else ""
        people.append(replace(row, name=name, groups=groups, left_out=left_out))
    if not people:
        raise RefusedError(_("The list has a header but no people."))
    return people


def _parts(groups: tuple[str, ...], separator: str) -> tuple[str, ...]:
    return tuple(part.strip() for group in groups for part in re.split(separator, group) if part.strip())


def _is_total(cells: list[str]) -> bool:
    """Such as “2 students”, or “Total” and “2”. An id and a name in two cells are a person."""
    filled = [cell.strip()[:MAX_CELL_LENGTH] for cell in cells if cell.strip()]
    is_total_cell = len(filled) == 2 and plain(filled[0]) in ("total", "count", "sum")
    return (len(filled) == 1 or is_total_cell) and bool(TOTAL.fullmatch(" ".join(filled)))
