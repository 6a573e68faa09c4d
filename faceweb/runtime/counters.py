"""Counts that the web processes of one `serve` share, so that a limit holds for all of them together.

They are a table in shared memory, with a row for each process. A process writes only its own row, from its event loop,
so there is no lock for one to hold when it dies.
"""

import mmap
from enum import IntEnum

CELL_BYTES = 8


class Count(IntEnum):
    CAMERAS = 0
    GUESTS = 1
    LARGE_BODIES = 2
    UPLOADED_BYTES = 3
    LARGEST_SENDER_BYTES = 4
    PAGE_CONNECTIONS = 5  # all that there have been


ROW_BYTES = CELL_BYTES * len(Count)


class Counters:
    def __init__(self) -> None:
        self._cells = memoryview(bytearray(ROW_BYTES)).cast("q")
        self._process = 0

    def share(self, file: int, process: int) -> None:
        """From now on, keep the counts in this open file, which has `ROW_BYTES` for each process."""
        self._cells, self._process = memoryview(mmap.mmap(file, 0)).cast("q"), process

    def by_process(self, count: Count) -> list[int]:
        return self._cells[count :: len(Count)].tolist()

    def total(self, count: Count) -> int:
        return sum(self.by_process(count))

    def set(self, count: Count, value: int) -> None:
        self._cells[self._cell(self._process, count)] = value

    def add(self, count: Count, amount: int) -> None:
        self._cells[self._cell(self._process, count)] += amount

    def take(self, count: Count, limit: int) -> bool:
        """Take a place if one is free. It is counted first, so that two processes cannot both have the last."""
        self.add(count, 1)
        if self.total(count) <= limit:
            return True
        self.give_back(count)
        return False

    def give_back(self, count: Count) -> None:
        self.add(count, -1)

    def clear(self, process: int) -> None:
        """Free all that a process held when it died."""
        for count in Count:
            self._cells[self._cell(process, count)] = 0

    @staticmethod
    def _cell(process: int, count: Count) -> int:
        return process * len(Count) + count


counters = Counters()
