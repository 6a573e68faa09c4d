"""Reading a roster as Excel and people really save it."""

import csv
import io
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import charset_normalizer

from faceweb.core.errors import RefusedError
from faceweb.core.spreadsheets import unescaped

MOST_BYTES = 10 * 2**20
MOST_UNPACKED_BYTES = 100 * 2**20
MOST_ROWS = 20_000
MOST_COLUMNS = 200
HEADER_WITHIN = 30  # rows
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
HEADERS = {
    "id": "id idnumber studentid studentnumber studentno employeeid employeenumber staffid staffnumber personid",
    "name": "name fullname studentname employeename displayname",
    "first name": "firstname givenname forename first",
    "last name": "lastname surname familyname last",
    "email": "email emailaddress mail",
}
_MEANINGS = {spelling: meaning for meaning, spellings in HEADERS.items() for spelling in spellings.split()}

Table = list[list[str]]


@dataclass(frozen=True)
class Row:
    line: int
    code: str
    name: str
    email: str
    problem: str = ""


def read_roster(file: IO[bytes]) -> list[Row]:
    """Raises `RefusedError` if the file as a whole cannot be understood."""
    data = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise RefusedError(f"The roster is larger than {MOST_BYTES // 2**20} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise RefusedError("This is an old .xls file, or it has a password. Save it as XLSX or CSV without one.")
    if data.startswith(b"PK\x03\x04"):
        tables = [table for table in _sheets(data) if _header(table)]
        if len(tables) > 1:
            raise RefusedError("More than one sheet has a roster. Keep only the one that you mean.")
    else:
        tables = sorted(_split_each_way(data), key=lambda table: -len(_header(table) or ()))
        if any(tables[0][-1]):  # An open quotation mark has swallowed the empty line that was added at the end.
            raise RefusedError(f"Line {len(tables[0])} has a cell that never ends. Is a quotation mark missing?")
    if not tables or not _header(tables[0]):
        raise RefusedError(
            "No header row was found. Name the columns id, name and email (or first name and last name)."
        )
    rows = list(_rows(tables[0]))
    if not rows:
        raise RefusedError("The roster has a header but no people.")
    return rows


def _bounded(rows: Iterable[list[str]]) -> Table:
    """Sheets may have a million empty rows, left over from formatting; only a filled one is past the limit."""
    rows = iter(rows)
    table = list(itertools.islice(rows, MOST_ROWS + HEADER_WITHIN))
    if any(map(any, itertools.islice(rows, MOST_ROWS))):
        raise RefusedError(f"The roster has more than {MOST_ROWS:,} rows. Split it.")
    return table


def _split_each_way(data: bytes) -> Iterator[Table]:
    text = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=1).best()
    if text is None:
        raise RefusedError("The file is not text that can be read. Save it as “CSV UTF-8” or XLSX.")
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(f"{text}\n\n", newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            yield _bounded([unescaped(cell) for cell in row] for row in reader)
        except csv.Error:
            raise RefusedError(
                f"Line {reader.line_num} has a cell that never ends. Is a quotation mark missing?"
            ) from None


def _sheets(data: bytes) -> list[Table]:
    import openpyxl  # slow to import

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise RefusedError(f"The workbook unpacks to more than {MOST_UNPACKED_BYTES // 2**20} MB.")
        book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs state a wrong size, and rows would be lost.
        return [_bounded([_shown(cell) for cell in row[:MOST_COLUMNS]] for row in sheet.rows) for sheet in sheets]
    except RefusedError:
        raise
    except Exception:  # openpyxl passes on whatever its ZIP and XML readers raise.
        raise RefusedError("The file is damaged, or it is not an XLSX workbook.") from None


def _shown(cell: Any) -> str:
    """A cell as Excel shows it, so that 42 formatted as 00000 is the id 00042."""
    if isinstance(cell.value, int | float) and cell.value == int(cell.value):
        return str(int(cell.value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if cell.value is None else str(cell.value)


def _meanings(cells: list[str]) -> list[str | None]:
    return [_MEANINGS.get("".join(filter(str.isalnum, cell.lower()))) for cell in cells]


def _header(table: Table) -> tuple[str | None, ...] | None:
    """What each column means, from the row that names most of them; a title may name one too."""
    named = [m for m in map(_meanings, table[:HEADER_WITHIN]) if "name" in m or {"first name", "last name"} <= set(m)]
    return tuple(max(named, key=lambda meanings: len(set(meanings) - {None}))) if named else None


def _rows(table: Table) -> Iterator[Row]:
    header = list(_header(table) or ())
    start = list(map(_meanings, table[:HEADER_WITHIN])).index(header)
    for meaning in HEADERS:
        if len(same := [cell for cell, means in zip(table[start], header, strict=True) if means == meaning]) > 1:
            raise RefusedError(f"The columns “{same[0]}” and “{same[1]}” could both be the {meaning}. Remove one.")
    unknown = [cell for cell, means in zip(table[start], header, strict=True) if cell.strip() and not means]
    if "id" not in header and unknown:
        raise RefusedError(f"There is no id column. If “{unknown[0]}” holds ids, name it id; if not, remove it.")
    for line, cells in enumerate(table[start + 1 :], start + 2):
        values = {meaning: _tidy(cell) for meaning, cell in zip(header, cells, strict=False)}
        if any(map(str.strip, cells)) and _meanings(cells) != header:
            halves = f"{values.get('first name', '')} {values.get('last name', '')}".strip()
            problem = ""
            if any(map(str.strip, cells[len(header) :])):
                problem = "It has more cells than the header. Put quotation marks around a name with a comma."
            elif any(means and re.search(r"\n.*[,;\t]", cell) for means, cell in zip(header, cells, strict=False)):
                problem = "A cell runs on over several lines. Is a quotation mark missing?"
            name = halves if "first name" in header and "last name" in header and halves else values.get("name", "")
            yield Row(line, values.get("id", ""), name, values.get("email", ""), problem)


def _tidy(cell: str) -> str:
    cell = re.sub(r'^="(.*)"$', r"\1", cell.strip())  # how some programs protect leading zeros from Excel
    return " ".join(re.sub(r"[\x00-\x1f\u200b\ufeff]", " ", unicodedata.normalize("NFC", cell)).split())
