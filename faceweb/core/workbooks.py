"""Reading the cells of an XLSX workbook, in bounded time and memory.

openpyxl keeps something of every row and element that it meets, so a small file can cost it gigabytes.
The parts and their elements are those of ECMA-376, part 1, section 18.
"""

import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from functools import cache
from typing import IO, Any
from xml.parsers import expat

from django.utils.translation import gettext
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils import datetime as dates

from faceweb.core.cells import DateCell, ErrorCell, UnsureNumberCell
from faceweb.core.errors import RefusedError
from faceweb.core.workbook_parts import TOO_INTRICATE, Attributes, Handler, Package
from faceweb.core.zips import DamagedZipError

MAX_SHEETS = 200
MAX_COLUMNS = 200  # Those further right are not read.
MAX_CHARACTERS = 20_000_000  # in all the cells that are read, however few strings they share
MAX_STYLE_ELEMENTS = 500_000
MAX_FORMATS = 10_000
MAX_FORMAT_LENGTH = 255  # as in Excel
MAX_EXACT_DIGITS = 15  # Excel turns further digits of a number into zeros.

Line = tuple[int, list[str]]  # a row's number, and its cells

_ESCAPE = re.compile(r"_x(?!D[89A-F])([0-9A-F]{4})_")  # A surrogate is no character.
_SPACING = re.compile(r"[_*].|\[[^]]*]|\\ ")  # padding and colours in a number format


def sheets_of(file: IO[bytes]) -> list[Generator[Line, None, None]]:
    """The filled rows of each visible sheet, read when asked for. Cells are text, as Excel shows them."""
    with _refusing_damage():
        package = Package(file)
        [book] = [link.part for link in package.links("") if link.kind == "officeDocument"]
        index, links = package.index(book, "sheet", "workbookPr"), package.links(book)
        if len(index["sheet"]) > MAX_SHEETS:
            problem = gettext("The workbook has more than %(limit)s sheets. Keep only the one that you mean.")
            raise RefusedError(problem % {"limit": MAX_SHEETS})
        shared, styles = _SharedStrings(), _Styles()
        parts = {link.kind: link.part for link in links}
        if "sharedStrings" in parts:
            package.read(parts["sharedStrings"], shared)
        if "styles" in parts:
            package.read(parts["styles"], styles, MAX_STYLE_ELEMENTS)
        from_1904 = any(options.get("date1904") in ("1", "true") for options in index["workbookPr"])
        values = _Values(shared.strings, styles, from_1904)
        worksheets = {link.id: link.part for link in links if link.kind == "worksheet"}
        visible = [_link_id(sheet) for sheet in index["sheet"] if sheet.get("state", "visible") == "visible"]
        return [_lines(package, worksheets[link_id], values) for link_id in visible if link_id in worksheets]


def _link_id(sheet: Attributes) -> str:
    [link_id] = [value for name, value in sheet.items() if name.endswith(":id")]
    return link_id


def _lines(package: Package, part: str, values: "_Values") -> Generator[Line, None, None]:
    sheet = _Sheet(values)
    with _refusing_damage():
        for _ in package.feed(part, sheet):
            lines, sheet.lines = sheet.lines, []
            yield from lines


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except (DamagedZipError, expat.ExpatError, LookupError, ValueError, OverflowError):
        raise RefusedError(gettext("The file is damaged, or it is not an XLSX workbook.")) from None


class _Styles(Handler):
    def __init__(self) -> None:
        self.own_formats: dict[int, str] = {}
        self.format_ids: list[int] = []  # by style
        self._list = ""

    def start(self, name: str, attributes: Attributes) -> None:
        if name in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            self._list = name
        elif (self._list, name) == ("numFmts", "numFmt"):
            self.own_formats[int(attributes["numFmtId"])] = attributes["formatCode"][:MAX_FORMAT_LENGTH]
            if len(self.own_formats) > MAX_FORMATS:
                raise RefusedError(TOO_INTRICATE)
        elif (self._list, name) == ("cellXfs", "xf"):
            self.format_ids.append(int(attributes.get("numFmtId", 0)))


class _Text(Handler):
    """Gathers the text of a cell or a shared string: its runs, without the phonetic guide of Japanese."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._in_text = self._in_guide = False

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "rPh":
            self._in_guide = True
        self._in_text = name in ("t", "v") and not self._in_guide

    def text(self, text: str) -> None:
        if self._in_text:
            self._pieces.append(text)

    def end(self, name: str) -> None:
        self._in_text = False
        if name == "rPh":
            self._in_guide = False

    def take(self) -> str:
        pieces, self._pieces = self._pieces, []
        return "".join(pieces)


class _SharedStrings(_Text):
    def __init__(self) -> None:
        super().__init__()
        self.strings: list[str] = []

    def end(self, name: str) -> None:
        super().end(name)
        if name == "si":
            self.strings.append(self.take())


class _Values:
    """Turns what a cell stores into what Excel shows."""

    def __init__(self, strings: list[str], styles: _Styles, from_1904: bool) -> None:
        self._strings, self._styles = strings, styles
        self._epoch = dates.MAC_EPOCH if from_1904 else dates.WINDOWS_EPOCH
        self._is_date_format = cache(is_date_format)
        self._characters = 0

    def shown(self, stored: str, cell: Attributes) -> str:
        kind = cell.get("t", "n")
        if kind == "n":
            text = self._number(stored, self._format(int(cell.get("s") or 0)))
        else:
            text = self._strings[int(stored)] if kind == "s" else stored
        self._characters += len(text)
        if self._characters > MAX_CHARACTERS:
            problem = gettext("The workbook's cells hold more than %(limit)s million characters.")
            raise RefusedError(problem % {"limit": MAX_CHARACTERS // 10**6})
        if kind == "n":
            return text
        if kind == "e":
            return ErrorCell(text)
        if kind == "d":
            return _date_cell(dates.from_ISO8601(text))
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)

    def _format(self, style: int) -> str:
        format_id = self._styles.format_ids[style] if style < len(self._styles.format_ids) else 0
        return self._styles.own_formats.get(format_id) or BUILTIN_FORMATS.get(format_id, "General")

    def _number(self, stored: str, number_format: str) -> str:
        """42 formatted as 00000 is the id 00042."""
        number = int(stored) if stored.isdecimal() else float(stored)
        if self._is_date_format(number_format):
            with suppress(OverflowError, ValueError):
                return _date_cell(dates.from_excel(number, self._epoch))
        if number != int(number):
            return UnsureNumberCell(number)
        digits = str(int(number))
        if set(number_format) == {"0"}:
            digits = digits.zfill(len(number_format))
        elif _shows_other_digits(number_format, digits):
            return UnsureNumberCell(digits)
        beyond = digits.lstrip("0")[MAX_EXACT_DIGITS:]
        return UnsureNumberCell(digits) if set(beyond) == {"0"} else digits


def _shows_other_digits(number_format: str, digits: str) -> bool:
    """As 000-0000 and "S"0000 do, which add to a number, and 0.00E+00, which shortens it."""
    positive = _SPACING.sub("", number_format.partition(";")[0])
    whole = positive.partition(".")[0]
    if positive.lower() in ("general", "@"):
        return False
    return bool(set(positive) - set("#0?,. ")) or whole.count("0") > len(digits) or positive.endswith(",")


def _date_cell(moment: Any) -> DateCell:
    if isinstance(moment, datetime) and moment.time() == time.min:
        moment = moment.date()
    return DateCell(moment.isoformat() if hasattr(moment, "isoformat") else moment)


class _Sheet(_Text):
    def __init__(self, values: _Values) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self._values = values
        self._row = self._column = 0
        self._cell: Attributes = {}
        self._cells: list[str] = []
        self._is_filled = False

    def start(self, name: str, attributes: Attributes) -> None:
        if name == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            self._column = column_index_from_string(letters) if letters else self._column + 1
            self._cell = attributes
        elif name == "row":
            self._row = int(float(attributes.get("r", self._row + 1)))
            self._column = 0
        else:
            super().start(name, attributes)

    def end(self, name: str) -> None:
        if name == "c":
            stored = self.take()
            if self._column <= MAX_COLUMNS:
                # An empty cell counts too: a header's last column may have a border and no title.
                self._cells += [""] * (self._column - len(self._cells))
                if stored:
                    self._cells[self._column - 1] = text = self._values.shown(stored, self._cell)
                    self._is_filled |= bool(text.strip())
        elif name == "row":
            if self._is_filled:
                self.lines.append((self._row, self._cells))
            self._cells, self._is_filled = [], False
        else:
            super().end(name)
