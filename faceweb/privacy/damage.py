"""Damaged SQLite files: telling one, reading what is left of it, and overwriting it.

The byte layouts are those of https://www.sqlite.org/fileformat2.html, sections 1.3 and 1.6.
"""

import re
import shutil
import sqlite3
import struct
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

PAGE_SIZE = 4096  # SQLite's default, which FaceWeb never changes
HEADER_SIZE = 100
FORMAT_FIELDS = (slice(0, 24), slice(44, 60))  # the parts of the header that are the same in every site's file
INTERIOR_PAGE, LEAF_PAGE = 0x05, 0x0D
SCHEMA_ROW = re.compile(rb"table(\w+)\1.{1,4}CREATE TABLE", re.DOTALL)
MAX_SCHEMA_PAGES = 500  # so many fit on the first page; a site has about ten
MAX_UNREADABLE_ROWS = 20_000  # one after another, before the rest of a table is given up
LOCK_SECONDS = 30
# These say something about the machine or other processes, and nothing about the file.
NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_PERM")
READ_ERRORS = (sqlite3.DatabaseError, UnicodeDecodeError)  # SQLite's own message may quote damaged bytes


def is_sound(path: Path) -> bool:
    """Whether every page, index, reference and row can be read and agrees with the others."""
    try:
        with closing(sqlite3.connect(path, LOCK_SECONDS)) as database:
            if database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                return False
            for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                deque(database.execute(f'SELECT * FROM "{table}"'), maxlen=0)  # Neither check decodes text.
            return not database.execute("PRAGMA foreign_key_check").fetchone()
    except READ_ERRORS as error:
        if getattr(error, "sqlite_errorname", "").startswith(NOT_DAMAGE):
            raise
        return False


class Remains:
    """Reads the rows that are left in a copy of a damaged file."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def columns(self, table: str) -> list[str]:
        """Empty if there is no such table, or no longer any trace of it."""
        with suppress(*READ_ERRORS):
            return [row[1] for row in self._database.execute(f'PRAGMA table_info("{table}")')]
        return []

    def rows(self, table: str) -> Iterator[dict[str, Any] | None]:
        """None stands for rows that cannot be read. Each row is sought by its number, to get past damaged pages."""
        if not (columns := self.columns(table)):
            yield None
            return
        query = f'SELECT rowid, * FROM "{table}" WHERE rowid >= ? ORDER BY rowid LIMIT 1'
        wanted = failures = 0
        while failures < MAX_UNREADABLE_ROWS:
            try:
                row = self._database.execute(query, [wanted]).fetchone()
            except (*READ_ERRORS, OverflowError):
                row = ()
            if row is None:
                return
            if row and row[0] >= wanted:
                yield dict(zip(columns, row[1:], strict=True))
                wanted, failures = row[0] + 1, 0
            else:
                yield None
                wanted, failures = wanted + 1, failures + 1


@contextmanager
def overwriting(path: Path, replacement: Path, scratch: Path) -> Iterator[Remains]:
    """Yield what is left of a damaged database while its writers wait, then overwrite it with `replacement`.

    SQLite itself writes the new pages, in one transaction. Renaming a file over the old one would leave a running
    server writing to a file that is gone, through a log that it shares with the new one.
    """
    # Closing any handle to the file drops this process's locks on it, so the plain one outlives SQLite's.
    with path.open("r+b", buffering=0) as file:
        _mend_header(file)
        with closing(sqlite3.connect(path, LOCK_SECONDS, isolation_level=None)) as damaged:
            _tolerate_damage(damaged)
            damaged.execute("BEGIN IMMEDIATE")
            with closing(sqlite3.connect(_readable_copy(file, path, scratch))) as copy:
                _tolerate_damage(copy)
                yield Remains(copy)
            with closing(sqlite3.connect(replacement)) as sound:
                damaged.execute("ROLLBACK")  # SQLite copies only into a connection that is not in a transaction.
                sound.backup(damaged)


def _tolerate_damage(database: sqlite3.Connection) -> None:
    """With this, SQLite opens a file that is cut short, and skips the parts of a schema that it cannot read."""
    database.execute("PRAGMA writable_schema=ON")


def _blank_header() -> bytes:
    """Of a file in WAL mode, with UTF-8 text, no free pages, and as many pages as its size says."""
    start = b"SQLite format 3\0" + struct.pack(">H6B", PAGE_SIZE, 2, 2, 0, 64, 32, 32)
    schema_format, utf_8 = 4, 1
    return (start.ljust(44, b"\0") + struct.pack(">I8xI", schema_format, utf_8)).ljust(HEADER_SIZE, b"\0")


def _mend_header(file: BinaryIO) -> None:
    """SQLite will not even lock a file whose header is wrong."""
    found, blank = file.read(HEADER_SIZE), _blank_header()
    if any(found[field] != blank[field] for field in FORMAT_FIELDS):
        file.seek(0)
        file.write(blank)


def _readable_copy(file: BinaryIO, path: Path, scratch: Path) -> Path:
    """A copy with a new first page, which lists whichever pages of the schema are left."""
    target, schema_pages = scratch / "damaged.sqlite3", []
    file.seek(0)
    with target.open("wb") as copy:
        for number, page in enumerate(iter(lambda: file.read(PAGE_SIZE), b""), 1):
            copy.write(page)
            if page[0] == LEAF_PAGE and SCHEMA_ROW.search(page):
                schema_pages.append(number)
        if schema_pages:
            copy.seek(0)
            copy.write(_first_page(schema_pages[:MAX_SCHEMA_PAGES]))
    with suppress(FileNotFoundError):  # The latest changes may be only in the log.
        shutil.copyfile(f"{path}-wal", f"{target}-wal")
    return target


def _first_page(children: list[int]) -> bytes:
    """The header, and an interior page that points to these pages. A scan never compares its keys, so all are 0."""
    *others, last = children
    cell = struct.Struct(">IB")
    cells = b"".join(cell.pack(child, 0) for child in others)
    cells_start = PAGE_SIZE - len(cells)
    page_header = struct.pack(">BHHHBI", INTERIOR_PAGE, 0, len(others), cells_start, 0, last)
    pointers = struct.pack(f">{len(others)}H", *range(cells_start, PAGE_SIZE, cell.size))
    return (_blank_header() + page_header + pointers).ljust(cells_start, b"\0") + cells
