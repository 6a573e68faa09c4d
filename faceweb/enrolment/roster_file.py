"""Reading a roster as Excel and people really save it."""

import csv
import io
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import charset_normalizer

from faceweb.core.errors import RefusedError
from faceweb.core.spreadsheets import unescaped

MAX_BYTES = 10 * 2**20
MAX_ROWS = 20_000
MAX_CELLS_IN_A_ROW = 16_384  # as in Excel
MAX_CELL_LENGTH = 1000  # in the columns that are used
HEADER_WITHIN = 30  # filled rows
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
HEADERS = {
    "id": "id idnumber studentid studentnumber studentno employeeid employeenumber staffid staffnumber personid",
    "name": "name fullname studentname employeename displayname",
    "first name": "firstname givenname forename first",
    "last name": "lastname surname familyname last",
    "email": "email emailaddress mail",
}
_MEANINGS = {spelling: meaning for meaning, spellings in HEADERS.items() for spelling in spellings.split()}

Table = list[tuple[int, list[str]]]  # the filled rows, each with its line


@dataclass(frozen=True)
class Row:
    line: int
    code: str
    name: str
    email: str
    problem: str = ""


def read_roster(file: IO[bytes]) -> list[Row]:
    """Raises `RefusedError` if the file as a whole cannot be understood."""
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise RefusedError(f"The roster is larger than {MAX_BYTES // 2**20} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise RefusedError("This is an old .xls file, or it has a password. Save it as XLSX or CSV without one.")
    table = _roster_sheet(data) if data.startswith(b"PK\x03\x04") else _roster_text(data)
    if not _header(table):
        raise RefusedError(
            "No header row was found. Name the columns id, name and email (or first name and last name)."
        )
    rows = list(_rows(table))
    if not rows:
        raise RefusedError("The roster has a header but no people.")
    return rows


def _bounded(lines: Iterable[tuple[int, list[str]]]) -> Table:
    """Only filled rows count, since formatting can leave a million empty ones."""
    table = list(itertools.islice(lines, MAX_ROWS + HEADER_WITHIN + 1))
    if len(table) > MAX_ROWS + HEADER_WITHIN:
        raise RefusedError(f"The roster has more than {MAX_ROWS:,} rows. Split it.")
    return table


def _roster_text(data: bytes) -> Table:
    text = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if text is None:
        raise RefusedError("The file is not text that can be read. Save it as “CSV UTF-8” or XLSX.")

    def columns_found(delimiter: str) -> int:
        top = list(itertools.islice(_split(str(text), delimiter, must_end=False), HEADER_WITHIN))
        return len(_header(top) or ())

    return _bounded(_split(str(text), max(",;\t|", key=columns_found), must_end=True))


def _split(text: str, delimiter: str, *, must_end: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(f"{text}\n\n", newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for line, cells in enumerate(reader, 1):
            if cells and "".join(cells).strip():
                if len(cells) > MAX_CELLS_IN_A_ROW:
                    raise RefusedError(f"Line {line} has more than {MAX_CELLS_IN_A_ROW:,} cells.")
                yield line, [unescaped(cell) for cell in cells]
    except csv.Error:
        raise _never_ends(reader.line_num) from None
    if must_end and any(cells):  # An open quotation mark has swallowed the empty line that was added at the end.
        raise _never_ends(line)


def _never_ends(line: int) -> RefusedError:
    return RefusedError(f"Line {line} has a cell that never ends. Is a quotation mark missing?")


def _roster_sheet(data: bytes) -> Table:
    from faceweb.core import workbooks  # slow to import

    roster: Table = []
    for lines in workbooks.sheets_of(io.BytesIO(data)):
        top = list(itertools.islice(lines, HEADER_WITHIN))
        if _header(top):
            if roster:
                raise RefusedError("More than one sheet has a roster. Keep only the one that you mean.")
            roster = _bounded(itertools.chain(top, lines))
        lines.close()
    return roster


def _meanings(cells: list[str]) -> list[str | None]:
    return [_MEANINGS.get("".join(filter(str.isalnum, cell.lower()))) for cell in cells]


def _header(table: Table) -> tuple[str | None, ...] | None:
    """What each column means, from the row that names most of them; a title may name one too."""
    top = [_meanings(cells) for _, cells in table[:HEADER_WITHIN]]
    named = [m for m in top if "name" in m or {"first name", "last name"} <= set(m)]
    return tuple(max(named, key=lambda meanings: len(set(meanings) - {None}))) if named else None


def _rows(table: Table) -> Iterator[Row]:
    header = list(_header(table) or ())
    start = [_meanings(cells) for _, cells in table[:HEADER_WITHIN]].index(header)
    _, titles = table[start]
    for meaning in HEADERS:
        if len(same := [cell for cell, means in zip(titles, header, strict=True) if means == meaning]) > 1:
            raise RefusedError(f"The columns “{same[0]}” and “{same[1]}” could both be the {meaning}. Remove one.")
    unknown = [cell for cell, means in zip(titles, header, strict=True) if cell.strip() and not means]
    if "id" not in header and unknown:
        raise RefusedError(f"There is no id column. If “{unknown[0]}” holds ids, name it id; if not, remove it.")
    for line, cells in table[start + 1 :]:
        if len(cells) == len(header) and _meanings(cells) == header:
            continue
        used = {meaning: cell for meaning, cell in zip(header, cells, strict=False) if meaning}
        if any(len(cell.strip()) > MAX_CELL_LENGTH for cell in used.values()):
            raise RefusedError(
                f"Line {line} has a cell of more than {MAX_CELL_LENGTH:,} characters. Is a quotation mark missing?"
            )
        values = {meaning: _tidy(cell) for meaning, cell in used.items()}
        halves = f"{values.get('first name', '')} {values.get('last name', '')}".strip()
        problem = ""
        if any(map(str.strip, cells[len(header) :])):
            problem = "It has more cells than the header. Put quotation marks around a name with a comma."
        elif any(re.search(r"\n.*[,;\t]", cell) for cell in used.values()):
            problem = "A cell runs on over several lines. Is a quotation mark missing?"
        name = halves if "first name" in header and "last name" in header and halves else values.get("name", "")
        yield Row(line, values.get("id", ""), name, values.get("email", ""), problem)


def _tidy(cell: str) -> str:
    cell = re.sub(r'^="(.*)"$', r"\1", cell.strip())  # how some programs protect leading zeros from Excel
    return " ".join(re.sub(r"[\x00-\x1f\u200b\ufeff]", " ", unicodedata.normalize("NFC", cell)).split())
