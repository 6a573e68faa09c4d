"""The real `faceweb` command in processes of its own, and a camera to talk to it."""

import contextlib
import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil
import requests
from websockets.sync.client import connect

from recognition.arrays import Image
from recognition.images import to_jpeg

Value = TypeVar("Value")


def eventually(ask: Callable[[], Value], seconds: float = 30) -> Value:
    deadline = time.monotonic() + seconds
    while not (answer := ask()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.05)
    return answer


class Camera:
    def __init__(self, address: str, headers: dict[str, str], **options: Any) -> None:
        self._open = contextlib.ExitStack()
        self.socket = self._open.enter_context(
            connect(address, additional_headers=headers, compression=None, proxy=None, **options)
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def show(self, frame: Image | bytes) -> Any:
        self.socket.send(frame if isinstance(frame, bytes) else to_jpeg(frame, 80))
        return json.loads(self.socket.recv(timeout=30))

    def film(self, frames: Iterable[Image | bytes]) -> list[Any]:
        """Every face of every reply."""
        return [face for frame in frames for face in self.show(frame)["faces"]]

    def wait_for(self, frame: Image, field: str, seconds: float = 30) -> Any:
        """Show a frame until a face has this field, and return the field."""
        return eventually(lambda: next((f[field] for f in self.show(frame)["faces"] if f.get(field)), None), seconds)


class Browser:
    """Someone's requests, with their cookies. Each post is a form of its own, unless it is given a `token`."""

    def __init__(self, site: "Site", cookie: str = "") -> None:
        self.url, self.cookie = site.url, cookie

    def get(self, path: str) -> requests.Response:
        return requests.get(self.url + path, headers={"Cookie": self.cookie}, timeout=60)

    def post(self, path: str, fields: Any = (), token: str = "", **options: Any) -> requests.Response:
        token = token or secrets.token_hex(16)
        headers = {"Cookie": f"csrftoken={token}; {self.cookie}"}
        data = dict(fields) | {"csrfmiddlewaretoken": token}
        return requests.post(self.url + path, data, headers=headers, allow_redirects=False, timeout=60, **options)


class Site:
    def __init__(self, data: Path, command: Iterable[str] = (sys.executable, "-m", "faceweb"), **settings: str) -> None:
        self.data, self.command, self.port = data, list(command), 0
        self.directory = data  # where its commands are started
        self.environment = {
            **os.environ,
            "FACEWEB_DATA_DIR": str(data),
            "FACEWEB_DOWNLOAD_WEIGHTS": "false",
            **settings,
        }
        self.environment.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        self.processes: list[subprocess.Popen[bytes]] = []
        data.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            process.wait(30)

    def attempt(self, *words: object) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, words)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, cwd=self.directory, check=False
        )

    def run(self, *words: object) -> str:
        done = self.attempt(*words)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def spawn(self, *words: object) -> subprocess.Popen[bytes]:
        self.log = self.data / f"output-{time.monotonic_ns()}.log"
        with self.log.open("wb") as log:
            command = [*self.command, *map(str, words)]
            self.processes.append(
                subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, cwd=self.directory)
            )
        return self.processes[-1]

    def serve(self, *flags: str, workers: int | None = 1) -> Self:
        """A second start keeps the port. With `workers=None`, the number of web processes is the machine's default."""
        self.server = self.spawn("serve", "--port", self.port, *(["--workers", workers] if workers else []), *flags)
        eventually(lambda: "Its data is in" in self.log.read_text() or self.server.poll() is not None, 60)
        self.output = self.log.read_text()
        assert self.server.poll() is None, self.output
        started = psutil.Process(self.server.pid)
        family = [started, *started.children()] if self.command[0] == "uv" else [started]
        listening = [link for each in family for link in each.net_connections() if link.status == psutil.CONN_LISTEN]
        self.host, self.port = listening[0].laddr[:2]
        self.url = f"{'https' if '--lan' in flags else 'http'}://localhost:{self.port}"
        return self

    def interrupt(self) -> int:
        self.server.send_signal(signal.SIGINT)
        return self.server.wait(30)

    @property
    def setup_link(self) -> str:
        return self.url + str(re.findall(r"/setup/\w+/", self.output)[0])

    def workers(self) -> list[psutil.Process]:
        """The Celery workers that `serve` has started."""
        return self._children("--embedded")

    def web_processes(self) -> list[psutil.Process]:
        return [psutil.Process(self.server.pid), *self._children("--assist")]

    def _children(self, flag: str) -> list[psutil.Process]:
        found = []
        for child in psutil.Process(self.server.pid).children():
            with contextlib.suppress(psutil.NoSuchProcess):
                found += [child] if flag in child.cmdline() else []
        return found

    def camera(self, path: str, key: str = "", cookie: str = "", **options: Any) -> Camera:
        headers = {"Authorization": f"Bearer {key}"} if key else {"Cookie": cookie} if cookie else {}
        return Camera(f"{self.url.replace('http', 'ws')}/ws/v1/{path}/", headers, **options)


@contextlib.contextmanager
def cameras(site: Site, count: int, path: str, **credential: Any) -> Iterator[list[Camera]]:
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(site.camera(path, **credential)) for _ in range(count)]
