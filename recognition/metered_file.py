"""A bound on the work that a parser does, whatever the file tells it to do."""

import io
from typing import IO


class OverreadError(Exception):
    """The parser went past its allowance."""


class MeteredFile(io.BufferedIOBase):
    """Lets a file be read only so many times, and for so many bytes in all."""

    def __init__(self, file: IO[bytes], *, reads: int, size: int) -> None:
        self._file, self.reads_left, self.bytes_left = file, reads, size

    def read(self, size: int | None = -1) -> bytes:
        allowed = max(self.bytes_left + 1, 0)
        data = self._file.read(allowed if size is None or size < 0 else min(size, allowed))
        self.reads_left -= 1
        self.bytes_left -= len(data)
        if self.reads_left < 0 or self.bytes_left < 0:
            raise OverreadError
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def seekable(self) -> bool:
        return True
