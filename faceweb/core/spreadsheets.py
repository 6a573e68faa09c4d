"""Writing CSV and XLSX in which users' text stays text."""

import csv
import io
import tempfile
from collections.abc import Iterable, Sequence
from typing import IO, Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from faceweb.core.errors import RefusedError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_SHEET_ROWS = 1_048_576  # Excel's

Cells = Sequence[str | float | None]
Rows = Iterable[Cells]


def escaped(text: str) -> str:
    """A spreadsheet would run a CSV cell that starts like a formula. An apostrophe before it prevents that."""
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_STARTS) else text


def unescaped(text: str) -> str:
    return text.removeprefix("'") if text.lstrip("'").startswith(FORMULA_STARTS) else text


def write_csv(file: IO[str], rows: Rows) -> None:
    csv.writer(file).writerows([escaped(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def to_xlsx(rows: Rows) -> bytes:
    """The first row is the header. Rows that do not fit go on in further sheets, each with that header."""
    import xlsxwriter

    file, rows = io.BytesIO(), iter(rows)
    header = next(rows, ())
    with (
        tempfile.TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
    ):
        sheet = _add_sheet(book, header)
        for count, row in enumerate(rows):
            number = count % (MAX_SHEET_ROWS - 1) + 1
            if count and number == 1:
                sheet = _add_sheet(book, header)
            _write_row(sheet, number, row)
    return file.getvalue()


def _add_sheet(book: Any, header: Cells) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, 20, 18)
    sheet.set_row(0, cell_format=book.add_format({"bold": True}))
    _write_row(sheet, 0, header)
    return sheet


def _write_row(sheet: Any, number: int, row: Cells) -> None:
    for column, cell in enumerate(row):
        if cell not in (None, ""):
            write = sheet.write_string if isinstance(cell, str) else sheet.write_number
            if write(number, column, cell) < 0:  # XlsxWriter only returns a code when it drops or cuts a cell.
                raise RefusedError(_("A cell or a row is too long for Excel. Export it as CSV."))


def download(name: str, kind: str, rows: Rows) -> HttpResponse:
    if kind == "xlsx":
        response = HttpResponse(to_xlsx(rows), XLSX)
    else:
        text = io.StringIO()
        write_csv(text, rows)
        # Excel reads a CSV as UTF-8 only if it starts with a byte-order mark.
        response = HttpResponse(text.getvalue().encode("utf-8-sig"), "text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.{kind}") or ""
    return response
