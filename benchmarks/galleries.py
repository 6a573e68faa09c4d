"""What grows with the number of galleries: idle cameras, the scheduler's idle tasks, and an erasure.

With DATABASE_URL, of a user who may create databases, it runs on PostgreSQL.
"""

import argparse
import json
import os
import tempfile
import time
from contextlib import ExitStack, nullcontext
from pathlib import Path

import psutil

from tests.postgresql import new_database
from tests.served import Site

ROOT = Path(__file__).parents[1]
CAMERAS = 199
SETTLING_SECONDS = 3


def inside(site: Site, call: str) -> str:
    return site.run("shell", "-v0", "-c", f"from benchmarks import galleries_site; galleries_site.{call}")


def idle_cpu(site: Site, cameras: list[dict[str, str]], seconds: float) -> float:
    """The web process's milliseconds of CPU a second, while these cameras are connected and send nothing."""
    server = psutil.Process(site.server.pid)
    with ExitStack() as connected:
        for camera in cameras:
            connected.enter_context(site.camera(**camera))
        time.sleep(SETTLING_SECONDS)
        before = sum(server.cpu_times()[:2])
        time.sleep(seconds)
        return 1000 * (sum(server.cpu_times()[:2]) - before) / seconds


def time_idle_cameras(site: Site, seconds: float) -> None:
    credentials = json.loads(inside(site, "print_credentials()"))
    site.serve("--no-worker")
    for kind, cameras in credentials.items():
        print(f"{len(cameras)} idle {kind:44}{idle_cpu(site, cameras, seconds):7.1f} ms of CPU a second", flush=True)
    site.interrupt()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=["refresh", "sockets", "tasks", "home", "erasure"])
    parser.add_argument("--seconds", type=float, default=10, help="for each kind of socket")
    options = parser.parse_args()
    database = new_database() if os.environ.get("DATABASE_URL") else nullcontext("")
    with (
        tempfile.TemporaryDirectory() as folder,
        database as url,
        Site(Path(folder), PYTHONPATH=str(ROOT), DATABASE_URL=url) as site,
    ):
        site.run("migrate")
        inside(site, f"fill({CAMERAS})")
        for part in options.parts:
            if part == "sockets":
                time_idle_cameras(site, options.seconds)
            else:
                print(inside(site, f"time_{part}()"), flush=True)


if __name__ == "__main__":
    main()
