"""Daphne, set up for this site, and the worker that runs beside it."""

import ipaddress
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from daphne.server import Server, twisted_loop  # isort: skip  (it must install Twisted's reactor first)
from daphne import http_protocol
from django.conf import settings
from django.utils.module_loading import import_string
from twisted.internet import reactor
from twisted.web.http_headers import Headers

from faceweb.runtime.background import repeating
from faceweb.runtime.https import Https
from faceweb.runtime.uploads import BoundedRequest, SenderLookup
from recognition.images import MAX_FRAME_BYTES

FORWARDED_FOR = "X-Forwarded-For"


class SiteRequest(BoundedRequest):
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


def listen(
    host: str, port: int, https: Https | None, find_sender: SenderLookup, on_ready: Callable[[int], None]
) -> None:
    """Serve until interrupted. Raises Twisted's CannotListenError if the port cannot be had."""
    SiteRequest.find_sender = find_sender
    http_protocol.WebRequest = SiteRequest  # Daphne offers no other way to choose the class.
    # Twisted leaves SIGINT alone if it is ignored, as it is in a shell's background jobs.
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def open_port() -> None:
        sockets: Any = reactor
        if https:
            listening = sockets.listenSSL(port, server.http_factory, https, interface=host)
        else:
            listening = sockets.listenTCP(port, server.http_factory, interface=host)
        on_ready(listening.getHost().port)

    server: Any = Server(
        import_string(settings.ASGI_APPLICATION),
        endpoints=["unused"],
        request_buffer_size=2**20,
        # Daphne drops a larger message without a word, so leave room for the reader to explain.
        websocket_max_message_size=4 * MAX_FRAME_BYTES,
        websocket_max_frame_size=4 * MAX_FRAME_BYTES,
        # With --lan, clients reach us directly, so nobody vouches for the header.
        proxy_forwarded_address_header=FORWARDED_FOR if settings.BEHIND_PROXY and not https else None,
        ready_callable=open_port,
    )
    server.endpoints = []  # Daphne insists on one, but an endpoint's certificate cannot change while it listens.
    server.run()
    # A request that is under way needs the loop in order to end, and Python waits for its thread before it exits.
    threading.Thread(target=twisted_loop.run_forever, daemon=True).start()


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
