"""Reading a ZIP that somebody sent. No entry gives more bytes than the directory states for it."""

import bz2
import copy
import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from django.utils.translation import gettext as _

from faceweb.core.errors import RefusedError
from recognition.metered_file import MeteredFile, OverreadError

MAX_DIRECTORY_BYTES = 8 * 2**20  # about 80,000 entries
CHUNK_BYTES = 2**20
UNLIMITED = 2**62
UNKNOWN_SIZE = -1
UTF8_FLAG = 0x800

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class DamagedZipError(Exception):
    """The ZIP or an entry is damaged, or packed in a way that cannot be read."""


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise DamagedZipError from error


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """Read its entries with `chunks`. `ZipFile.read` unpacks first, and compares with the stated size afterwards."""
    metered = MeteredFile(file, reads=UNLIMITED, size=MAX_DIRECTORY_BYTES)
    with _damage_reported():
        try:
            archive = zipfile.ZipFile(cast(IO[bytes], metered))
        except OverreadError:
            raise RefusedError(_("The file has too many files inside it. Send it in smaller parts.")) from None
        except UnicodeDecodeError:
            raise RefusedError(_("A name in the ZIP is damaged. Zip the files again.")) from None
    for entry in archive.infolist():
        # macOS writes UTF-8 without saying so. Bytes that are not UTF-8 are kept as surrogates.
        if not entry.flag_bits & UTF8_FLAG and entry.filename == entry.orig_filename:
            entry.filename = entry.filename.encode("cp437").decode(errors="surrogateescape")
    metered.bytes_left = UNLIMITED
    if sum(entry.compress_size for entry in archive.infolist()) > file.seek(0, 2):
        raise DamagedZipError  # Entries share their bytes, or reach past the end.
    return archive


def chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    with _damage_reported():
        size = checksum = 0
        for chunk in _unpacked(archive, entry):
            wanted = chunk[: entry.file_size - size]
            size, checksum = size + len(wanted), zlib.crc32(wanted, checksum)
            yield wanted
            if size == entry.file_size:
                break
        if checksum != entry.CRC:
            raise DamagedZipError


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(entry) as content:
            while chunk := content.read(CHUNK_BYTES):
                yield chunk
    elif entry.compress_type in (zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA):
        # With these, `zipfile` unpacks whatever it has read in one go, and 4 KB can hold gigabytes.
        with archive.open(_as_stored(entry)) as packed:
            is_bzip2 = entry.compress_type == zipfile.ZIP_BZIP2
            unpacker = bz2.BZ2Decompressor() if is_bzip2 else _lzma_unpacker(packed, entry.file_size)
            while not unpacker.eof:
                more = packed.read(CHUNK_BYTES) if unpacker.needs_input else b""
                if unpacker.needs_input and not more:
                    raise DamagedZipError
                yield unpacker.decompress(more, CHUNK_BYTES)
    else:
        raise DamagedZipError


def _as_stored(entry: zipfile.ZipInfo) -> zipfile.ZipInfo:
    """The entry's packed bytes, which have no checksum."""
    stored = copy.copy(entry)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, entry.compress_size
    del stored.CRC
    return stored


def _lzma_unpacker(packed: IO[bytes], size: int) -> lzma.LZMADecompressor:
    """Turn ZIP's LZMA header (APPNOTE 5.8.8) into that of an .lzma file, with no larger a dictionary than needed."""
    properties, dictionary = struct.unpack("<4xBI", packed.read(9))
    unpacker = lzma.LZMADecompressor(lzma.FORMAT_ALONE)
    unpacker.decompress(struct.pack("<BIq", properties, min(dictionary, size), UNKNOWN_SIZE))
    return unpacker
