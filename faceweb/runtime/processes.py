"""Several web processes behind one port.

The first process alone listens. It keeps each new connection or passes it, over a Unix socket, to whichever process has
the least to do. The kernel's own sharing (SO_REUSEPORT) would spread cameras by chance, and would let a second `serve`
join the port unnoticed.
"""

import asyncio
import logging
import socket
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from faceweb.runtime.counters import ROW_BYTES, Count, counters

RECENT_SECONDS = 1  # for which a new connection counts as load
PAGE_LOAD = 0.125  # of a recent connection for pages or the API, in cameras
STARTING_LOAD = 10  # So a connection waits for a process to start only when the others have more to do than this.
RESTART_SECONDS = 1
ACCEPT_RETRY_SECONDS = 0.1
SIGNAL = b"."  # From the first process, it carries a connection. From another, it says "ready".

Adopt = Callable[[socket.socket], None]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Processes:
    count: int
    at_start: int  # The rest are started when they are first needed.
    command: Sequence[str]  # starts one, once its number and the counters' file are added


@dataclass(frozen=True)
class Arrival:
    """When a connection came, and what its process had counted by then."""

    at: float
    cameras: int
    page_connections: int


class WebProcess:
    """The first process's view of itself or of another."""

    is_ready = True

    def __init__(self, number: int) -> None:
        self.number = number
        self._recent: deque[Arrival] = deque()

    def note_connection(self) -> None:
        self._recent.append(self._now())

    def load(self) -> float:
        """In cameras. A recent connection counts as one until it asks for a page, and an idle one counts nothing."""
        if not self.is_ready:
            return max(STARTING_LOAD, len(self._recent))
        now = self._now()
        while self._recent and self._recent[0].at < now.at - RECENT_SECONDS:
            self._recent.popleft()
        before = self._recent[0] if self._recent else now
        pages = now.page_connections - before.page_connections
        return max(now.cameras, before.cameras + len(self._recent) - pages) + PAGE_LOAD * pages

    def _now(self) -> Arrival:
        cameras, guests, pages = (
            counters.by_process(count)[self.number] for count in (Count.CAMERAS, Count.GUESTS, Count.PAGE_CONNECTIONS)
        )
        return Arrival(time.monotonic(), cameras + guests, pages)


class ChildProcess(WebProcess):
    is_ready = False

    def __init__(self, number: int, command: Sequence[str], table: int, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(number)
        self._command, self._table, self._loop = [*command, str(number), str(table)], table, loop
        self._process: subprocess.Popen[bytes] | None = None
        self._channel: socket.socket | None = None
        self._restart: asyncio.TimerHandle | None = None

    def start(self) -> None:
        if self._process:
            return
        ours, theirs = socket.socketpair()
        with theirs:  # In a session of its own, Ctrl-C does not reach it. It ends when its standard input closes.
            self._process = subprocess.Popen(
                self._command, stdin=theirs.fileno(), pass_fds=[self._table], start_new_session=True
            )
        ours.setblocking(False)
        self._channel = ours
        self._loop.add_reader(ours, self._on_signal, ours)

    def send(self, connection: socket.socket) -> bool:
        """Returns False if the process cannot be started, has just died, or is far behind."""
        with suppress(OSError):
            self.start()
            if self._channel:
                socket.send_fds(self._channel, [SIGNAL], [connection.fileno()])
                return True
        return False

    def stop(self) -> None:
        if self._restart:
            self._restart.cancel()
        if self._process and not self.is_ready:  # It would hear nothing until it had started.
            self._process.terminate()
        self._hang_up()

    def wait(self) -> None:
        if self._process:
            self._process.wait()

    def _hang_up(self) -> None:
        if self._channel:
            self._loop.remove_reader(self._channel)
            self._channel.close()
            self._channel = None

    def _on_signal(self, channel: socket.socket) -> None:
        self.is_ready = False
        with suppress(ConnectionResetError):
            self.is_ready = bool(channel.recv(len(SIGNAL)))
        if self.is_ready:  # Only now does it take the connections that have waited for it.
            self._recent = deque([self._now()] * len(self._recent))
        else:
            self._hang_up()
            self._recent.clear()
            self._restart = self._loop.call_later(RESTART_SECONDS, self._start_again)

    def _start_again(self) -> None:
        assert self._process
        if self._process.poll() is None:  # Until it is gone, it may still write its counts.
            self._restart = self._loop.call_later(RESTART_SECONDS, self._start_again)
            return
        logger.warning("A web process ended with status %s, and is being started again.", self._process.returncode)
        counters.clear(self.number)
        self._process = None
        self.start()


class Dispatcher:
    """Runs in the first process."""

    def __init__(self, processes: Processes, loop: asyncio.AbstractEventLoop) -> None:
        self._loop, self._at_start = loop, processes.at_start
        self._table = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  (it lasts as long as the process)
        self._table.write(bytes(ROW_BYTES * processes.count))
        table = self._table.fileno()
        counters.share(table, 0)
        self._children = [ChildProcess(number, processes.command, table, loop) for number in range(1, processes.count)]
        self._processes = [WebProcess(0), *self._children]

    def start(self, listener: socket.socket, adopt: Adopt) -> None:
        for child in self._children[: self._at_start - 1]:
            child.start()
        self._listener, self._adopt = listener, adopt
        self._listen()

    def stop(self) -> None:
        self._loop.remove_reader(self._listener)
        for child in self._children:
            child.stop()

    def wait(self) -> None:
        for child in self._children:
            child.wait()

    def _listen(self) -> None:
        self._loop.add_reader(self._listener, self._accept)

    def _accept(self) -> None:
        while True:
            try:
                connection, _ = self._listener.accept()
            except BlockingIOError:
                return
            except OSError:  # such as too many open files
                self._loop.remove_reader(self._listener)
                self._loop.call_later(ACCEPT_RETRY_SECONDS, self._listen)
                return
            with connection:
                self._dispatch(connection)

    def _dispatch(self, connection: socket.socket) -> None:
        for process in sorted(self._processes, key=WebProcess.load):
            if not isinstance(process, ChildProcess):
                self._adopt(connection)
            elif not process.send(connection):
                continue
            process.note_connection()
            return


def receive_connections(loop: asyncio.AbstractEventLoop, adopt: Adopt, on_end: Callable[[], None]) -> None:
    """Runs in every process but the first, until that one closes our standard input or dies."""
    channel = socket.socket(fileno=0)

    def receive() -> None:
        try:
            message, descriptors, _, _ = socket.recv_fds(channel, len(SIGNAL), 1)
        except ConnectionResetError:
            message, descriptors = b"", []
        for descriptor in descriptors:
            with socket.socket(fileno=descriptor) as connection:
                adopt(connection)
        if not message:
            loop.remove_reader(channel)
            on_end()

    loop.add_reader(channel, receive)
    with suppress(BrokenPipeError):
        channel.send(SIGNAL)
