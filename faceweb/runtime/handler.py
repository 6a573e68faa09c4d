"""Django's ASGI handler, made cheap for a site whose views and middleware are all synchronous.

Django's own starts a thread and opens a database connection for each request, and passes between that thread and the
event loop several times. Here a request passes once, to a thread that lasts and keeps its connection.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import IO, Any, TypeVar

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.db import connection, connections
from django.http import HttpResponseBase, StreamingHttpResponse

Value = TypeVar("Value")

MAX_IDLE_THREADS = 8


class RequestThreads:
    """As many threads as there are requests, so that a slow one holds up no other."""

    def __init__(self) -> None:
        self._idle: list[ThreadPoolExecutor] = []

    async def run(self, action: Callable[..., Value], *arguments: Any) -> Value:
        thread = self._idle.pop() if self._idle else ThreadPoolExecutor(1, "request")
        # In a new context, so that one request's time zone or language never reaches the next.
        running = thread.submit(Context().run, action, *arguments)
        try:
            return await asyncio.wrap_future(running)
        finally:
            if running.done() and len(self._idle) < MAX_IDLE_THREADS:
                self._idle.append(thread)
            else:
                thread.submit(connections.close_all)
                thread.shutdown(wait=False)


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self._threads = RequestThreads()

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        await self.send_response(await self._threads.run(self._respond, scope, body), send)

    def _respond(self, scope: dict[str, Any], body: IO[bytes]) -> HttpResponseBase:
        with body:
            signals.request_started.send(sender=type(self), scope=scope)
            request, refusal = self.create_request(scope, body)
            response = self.get_response(request) if request else refusal
            assert response is not None
            if isinstance(response, StreamingHttpResponse):  # Only static files are, and they are small.
                response.streaming_content = _in_one_piece(response.getvalue())
            if connection.errors_occurred:  # Django would take any SQLite connection to be still usable.
                connection.close()
            response.close()
        return response


async def _in_one_piece(content: bytes) -> AsyncIterator[bytes]:
    yield content
