"""Reading CSV and XLSX as Excel and people really save them."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from django.utils.translation import gettext as _

from faceweb.core.cells import DateCell
from faceweb.core.encodings import AmbiguousEncodingError, Reading, decode
from faceweb.core.errors import RefusedError
from faceweb.core.languages import grouped
from faceweb.core.spreadsheets import unescaped

__all__ = ["MAX_BYTES", "AmbiguousEncodingError", "DateCell", "Line", "Reading", "Table", "read_tables"]

MAX_BYTES = 10 * 2**20
MAX_ROWS = 20_000
MAX_CELLS_IN_A_ROW = 16_384  # as in Excel
HEADER_WITHIN = 30  # filled rows
WORKBOOK, OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # how their files start
DELIMITERS = ",;\t|"

Line = tuple[int, list[str]]  # a row's number, and its cells
Table = list[Line]  # only the filled rows
Rating = Callable[[Table], int]


def read_tables(data: bytes, encoding: str | None = None, *, known_titles: Rating = lambda top: 0) -> list[Table]:
    """The one table of a CSV file, or one for each visible sheet that is not empty.

    A workbook's dates and times are `DateCell`s. `known_titles` counts the column titles that the caller knows in a
    table's first rows. It settles the delimiter, and if some sheets have such titles, the others are not read.
    Raises `RefusedError`, or `AmbiguousEncodingError` if `encoding` is needed.
    """
    if len(data) > MAX_BYTES:
        raise RefusedError(_("The file is larger than %(megabytes)s MB.") % {"megabytes": MAX_BYTES // 2**20})
    if data.startswith(OLD_WORKBOOK):
        raise RefusedError(_("This is an old .xls file, or it has a password. Save it as XLSX or CSV without one."))
    if data.startswith(WORKBOOK):
        return _sheets(data, known_titles)
    table = _text_table(decode(data, encoding), known_titles)
    return [table] if table else []


def is_text(data: bytes) -> bool:
    """Whether `read_tables` would decode it."""
    return len(data) <= MAX_BYTES and not data.startswith((WORKBOOK, OLD_WORKBOOK))


def _sheets(data: bytes, known_titles: Rating) -> list[Table]:
    from faceweb.core import workbooks  # slow to import

    sheets = [(list(itertools.islice(rest, HEADER_WITHIN)), rest) for rest in workbooks.sheets_of(io.BytesIO(data))]
    wanted = [(top, rest) for top, rest in sheets if known_titles(top)] or sheets
    return [_bounded(itertools.chain(top, rest)) for top, rest in wanted if top]


def _bounded(lines: Iterable[Line]) -> Table:
    """Only filled rows count, since formatting can leave a million empty ones."""
    table = list(itertools.islice(lines, MAX_ROWS + HEADER_WITHIN + 1))
    if len(table) > MAX_ROWS + HEADER_WITHIN:
        raise RefusedError(_("The file has more than %(limit)s rows. Split it.") % {"limit": grouped(MAX_ROWS)})
    return table


def _text_table(text: str, known_titles: Rating) -> Table:
    def fit(delimiter: str) -> tuple[int, int, int]:
        """The right delimiter splits most rows into the same number of cells."""
        top = list(itertools.islice(_split(text, delimiter, must_end=False), HEADER_WITHIN))
        widths = Counter(len(cells) for _line, cells in top if len(cells) > 1)
        rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
        return known_titles(top), rows, width

    table = _bounded(_split(text, max(DELIMITERS, key=fit), must_end=True))
    names_its_delimiter = text[:4].lower() == "sep="  # a first line that Excel obeys and hides
    return table[1:] if names_its_delimiter else table


def _split(text: str, delimiter: str, *, must_end: bool) -> Iterator[Line]:
    reader = csv.reader(io.StringIO(f"{text}\n\n", newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for line, cells in enumerate(reader, 1):
            if cells and "".join(cells).strip():
                if len(cells) > MAX_CELLS_IN_A_ROW:
                    problem = _("Line %(line)s has more than %(limit)s cells.")
                    raise RefusedError(problem % {"line": line, "limit": grouped(MAX_CELLS_IN_A_ROW)})
                yield line, [unescaped(cell) for cell in cells]
    except csv.Error:
        raise _never_ends(reader.line_num) from None
    if must_end and any(cells):  # An open quotation mark has swallowed the empty line that was added at the end.
        raise _never_ends(line)


def _never_ends(line: int) -> RefusedError:
    return RefusedError(_("Line %(line)s has a cell that never ends. Is a quotation mark missing?") % {"line": line})
