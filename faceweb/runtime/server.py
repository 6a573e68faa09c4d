"""Daphne, set up for this site, and the worker that runs beside it."""

import ipaddress
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar
from weakref import WeakSet

from daphne.server import Server, twisted_loop  # isort: skip  (it must install Twisted's reactor first)
from daphne import http_protocol
from django.conf import settings
from django.utils.module_loading import import_string
from twisted.internet import reactor
from twisted.protocols.tls import TLSMemoryBIOFactory
from twisted.web.http_headers import Headers

from faceweb.runtime.background import repeating
from faceweb.runtime.counters import Count, counters
from faceweb.runtime.https import Https
from faceweb.runtime.processes import Dispatcher, Processes, receive_connections
from faceweb.runtime.uploads import BoundedRequest, SenderLookup
from recognition.images import MAX_FRAME_BYTES

FORWARDED_FOR = "X-Forwarded-For"


class SiteRequest(BoundedRequest):
    _page_connections: ClassVar[WeakSet[Any]] = WeakSet()

    def gotLength(self, length: int | None) -> None:
        if not self.requestHeaders.hasHeader("Upgrade") and self.channel not in self._page_connections:
            self._page_connections.add(self.channel)
            counters.add(Count.PAGE_CONNECTIONS, 1)
        super().gotLength(length)

    def process(self) -> None:
        # Daphne lets any client put a prefix before our paths with this, and so into the links that we email.
        self.requestHeaders.removeHeader("Daphne-Root-Path")
        _keep_last_forwarded_address(self.requestHeaders)
        super().process()


def _keep_last_forwarded_address(headers: Headers) -> None:
    """Daphne believes the first address, which the client may have written. Our proxy wrote the last."""
    chain = b",".join(headers.getRawHeaders(FORWARDED_FOR.encode(), []))
    last = chain.rpartition(b",")[2].decode("latin-1").strip()
    try:
        headers.setRawHeaders(FORWARDED_FOR, [str(ipaddress.ip_address(last))])
    except ValueError:
        headers.removeHeader(FORWARDED_FOR)


class WebServer:
    """One web process. Both ways to run it return when it is interrupted."""

    def __init__(self, https: Https | None, find_sender: SenderLookup) -> None:
        SiteRequest.find_sender = find_sender
        http_protocol.WebRequest = SiteRequest  # Daphne offers no other way to choose the class.
        self._https: Any = https
        self._reactor: Any = reactor
        self._daphne: Any = Server(
            import_string(settings.ASGI_APPLICATION),
            endpoints=["unused"],
            request_buffer_size=2**20,
            # Daphne drops a larger message without a word, so leave room for the reader to explain.
            websocket_max_message_size=4 * MAX_FRAME_BYTES,
            websocket_max_frame_size=4 * MAX_FRAME_BYTES,
            # With --lan, clients reach us directly, so the header cannot be trusted.
            proxy_forwarded_address_header=FORWARDED_FOR if settings.BEHIND_PROXY and not https else None,
        )
        self._daphne.endpoints = []  # Daphne insists on one, but an endpoint's certificate cannot change.

    def listen(self, host: str, port: int, processes: Processes, on_ready: Callable[[int], None]) -> None:
        """As the first process. Raises Twisted's CannotListenError if the port cannot be had."""
        dispatcher = Dispatcher(processes, twisted_loop) if processes.count > 1 else None

        def open_port() -> None:
            listening = self._reactor.listenTCP(port, self._factory, socket.SOMAXCONN, host)
            if dispatcher:
                listening.stopReading()
                dispatcher.start(listening.socket, self._adopt)
                self._reactor.addSystemEventTrigger("before", "shutdown", dispatcher.stop)
            on_ready(listening.getHost().port)

        self._run(open_port)
        if dispatcher:
            dispatcher.wait()

    def assist(self) -> None:
        """As a further process, which gets its connections from the first."""

        def begin() -> None:
            self._factory.doStart()
            receive_connections(twisted_loop, self._adopt, on_end=self._daphne.stop)

        self._run(begin)

    def _run(self, begin: Callable[[], None]) -> None:
        # Twisted leaves SIGINT alone if it is ignored, as it is in a shell's background jobs.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        self._daphne.ready_callable = begin
        self._daphne.run()
        # A request that is under way needs the loop in order to end, and Python waits for its thread before it exits.
        threading.Thread(target=twisted_loop.run_forever, daemon=True).start()

    @cached_property
    def _factory(self) -> Any:
        plain = self._daphne.http_factory
        return TLSMemoryBIOFactory(self._https, False, plain) if self._https else plain

    def _adopt(self, connection: socket.socket) -> None:
        with suppress(OSError):  # The client has already gone.
            self._reactor.adoptStreamConnection(connection.fileno(), connection.family, self._factory)


@contextmanager
def embedded_worker() -> Iterator[None]:
    """Keep one Celery worker with beat running, and start it again if it dies."""
    workers: list[subprocess.Popen[bytes]] = []

    def revive() -> None:
        if not workers or workers[0].poll() is not None:
            command = [sys.executable, "-m", "faceweb", "worker", "--embedded"]
            # In a session of its own, Ctrl-C does not reach it. It ends when its standard input closes.
            workers[:] = [subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)]

    try:
        with repeating(revive, seconds=1):
            yield
    finally:
        for worker in workers:
            worker.communicate()
