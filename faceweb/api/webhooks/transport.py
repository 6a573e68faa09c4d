"""One HTTP request: to a checked address, through no proxy, within a time limit. The answer's body is never read."""

import asyncio
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import httpx2

from faceweb.api.models import Problem
from faceweb.api.webhooks.addresses import is_allowed

MAX_SECONDS = 5.0  # for all of it, from looking up the name to the answer's last header
MAX_CONNECT_SECONDS = 2.5  # so that there is time to try a host's next address


@dataclass(frozen=True)
class Outcome:
    status: int | None = None  # None if there was no answer
    problem: str = ""


def post(url: str, headers: dict[str, str], body: bytes) -> Outcome:
    """In a thread, since a name lookup that hangs cannot be interrupted, only left behind."""
    thread = ThreadPoolExecutor(1)
    try:
        request = asyncio.wait_for(_post(httpx2.URL(url), headers, body), MAX_SECONDS)
        return thread.submit(asyncio.run, request).result(MAX_SECONDS)
    except TimeoutError:
        return Outcome(problem=Problem.TIMEOUT)
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError):
        return Outcome(problem=Problem.NO_CONNECTION)
    finally:
        thread.shutdown(wait=False)


async def _post(url: httpx2.URL, headers: dict[str, str], body: bytes) -> Outcome:
    try:
        addresses = await _look_up(url.raw_host.decode())
    except (socket.gaierror, UnicodeError):
        return Outcome(problem=Problem.NO_HOST)
    if not all(map(is_allowed, addresses)):
        return Outcome(problem=Problem.PRIVATE)
    for address in addresses:
        try:
            return _outcome_of(await _post_to(address, url, headers, body))
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            continue
    return Outcome(problem=Problem.NO_CONNECTION)


async def _look_up(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


async def _post_to(address: str, url: httpx2.URL, headers: dict[str, str], body: bytes) -> int:
    """It connects to the address that was checked, since a second lookup of the name could give another."""
    timeout = httpx2.Timeout(None, connect=MAX_CONNECT_SECONDS)
    async with (
        httpx2.AsyncClient(verify=_tls(), trust_env=False, follow_redirects=False, timeout=timeout) as client,
        client.stream(
            "POST",
            url.copy_with(host=address),
            headers=headers | {"Host": url.netloc.decode()},
            content=body,
            extensions={"sni_hostname": url.raw_host.decode()},
        ) as response,
    ):
        return response.status_code


def _outcome_of(status: int) -> Outcome:
    if httpx2.codes.is_success(status):
        return Outcome(status)
    return Outcome(status, Problem.REDIRECT if httpx2.codes.is_redirect(status) else Problem.REJECTED)


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()
