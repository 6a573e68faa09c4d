"""Writing CSV and XLSX in which users' text stays text."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import IO

from django.http import HttpResponse
from django.utils.http import content_disposition_header

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

Rows = Iterable[Sequence[str | float | None]]


def escaped(text: str) -> str:
    """A spreadsheet would run a CSV cell that starts like a formula. An apostrophe before it prevents that."""
    return f"'{text}" if text.lstrip("'").startswith(FORMULA_STARTS) else text


def unescaped(text: str) -> str:
    return text.removeprefix("'") if text.lstrip("'").startswith(FORMULA_STARTS) else text


def write_csv(file: IO[str], rows: Rows) -> None:
    csv.writer(file).writerows([escaped(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def to_xlsx(rows: Rows) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, 20, 18)
        sheet.set_row(0, cell_format=bold)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell not in (None, ""):
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(number, column, cell)
    return file.getvalue()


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
