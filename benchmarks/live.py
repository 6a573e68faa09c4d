"""Cameras through the real server and WebSocket, beside stock OpenCV in the same run."""

import asyncio
import contextlib
import itertools
import json
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from websockets.asyncio.client import connect

from benchmarks import common
from recognition.images import to_jpeg
from recognition.methods import METHODS
from tests.served import Site

RATE = 10  # frames a second
GOAL = {"builtin": 110, "sface": 80}  # cameras
# A load holds if this share of its frames is answered, and 95% of those within this time.
MIN_ANSWERED, MAX_DELAY = 0.97, 0.1
LAST_WRITES_SECONDS = 1.5  # to wait after a run, so that its last database writes are counted
SOAK_TURNS_PER_MINUTE = 5

Reel = list[tuple[str, bytes]]  # who is in each frame, and the frame


@dataclass
class Record:
    offered: int = 0
    delays: list[float] = field(default_factory=list)
    seen: list[tuple[float, str, list[str]]] = field(default_factory=list)  # when, who was there, who was named


async def film(address: str, cookie: str, reel: Reel, start: int, length: float, stagger: float) -> Record:
    """Like a webcam, it drops the frames that come while one is in flight."""
    record = Record(offered=round(length * RATE))
    await asyncio.sleep(stagger)
    async with connect(address, additional_headers={"Cookie": cookie}, compression=None, proxy=None) as socket:
        began, number = time.monotonic(), 0
        while number < record.offered:
            await asyncio.sleep(began + number / RATE - time.monotonic())
            who, jpeg = reel[(start + number) % len(reel)]
            sent = time.monotonic()
            await socket.send(jpeg)
            names = [face["person"] for face in json.loads(await socket.recv())["faces"] if face["person"]]
            record.delays.append(time.monotonic() - sent)
            record.seen.append((time.monotonic(), who, names))
            number = max(number + 1, int((time.monotonic() - began) * RATE))
    return record


def delays_of(records: list[Record]) -> list[float]:
    return [delay for record in records for delay in record.delays]


def holds(records: list[Record]) -> bool:
    delays, offered = delays_of(records), sum(record.offered for record in records)
    return len(delays) >= MIN_ANSWERED * offered and bool(np.percentile(delays, 95) <= MAX_DELAY)


@dataclass
class Bench:
    site: Site
    cookie: str

    @property
    def megabytes(self) -> float:
        return sum(each.memory_info().rss for each in common.family_of(self.site)) / 2**20

    def run(self, reel: Reel, cameras: int, length: float, guests: int = 0) -> tuple[list[Record], float, float]:
        """The records, all processes' CPU milliseconds for a frame, and the slowest page meanwhile."""
        root = f"ws://localhost:{self.site.port}/ws/v1"
        addresses = [(f"{root}/galleries/bench/", self.cookie)] * cameras + [(f"{root}/try/", "")] * guests

        async def together() -> tuple[list[Record], float]:
            filming = asyncio.gather(
                *(film(*each, reel, 7 * n, length, n / len(addresses)) for n, each in enumerate(addresses))
            )
            pages = [0.0]
            while guests and not filming.done():
                pages.append(await asyncio.to_thread(common.seconds, self.open_page))
                await asyncio.sleep(1)
            return await filming, max(pages)

        before = common.cpu_seconds(common.family_of(self.site))
        records, page = asyncio.run(together())
        time.sleep(LAST_WRITES_SECONDS)
        spent = common.cpu_seconds(common.family_of(self.site)) - before
        return records, 1000 * spent / len(delays_of(records)), page

    def open_page(self) -> None:
        urllib.request.urlopen(
            urllib.request.Request(f"{self.site.url}/galleries/bench/", headers={"Cookie": self.cookie})
        ).read()


def speakers(data: Path) -> dict[str, list[bytes]]:
    return {path.stem: common.as_webcam(path) for path in sorted((data / "videos/talking").iterdir())}


@contextlib.contextmanager
def serving(data: Path, method: str, clips: dict[str, list[bytes]]) -> Iterator[Bench]:
    """All speakers but the last are members. They are enrolled from mirrored frames, among 200 other people."""
    mirrored = {name: [to_jpeg(cv2.flip(common.decoded(j), 1)) for j in clips[name][::6]] for name in list(clips)[:-1]}
    with common.scratch_site(data) as site:
        common.enrol(site, mirrored | common.photos_of(data / "faces/lfw", slice(200)), method)
        bench = Bench(site, site.run("shell", "-v0", "-c", common.STAFF_COOKIE))
        site.environment["FACEWEB_MAX_CAMERAS"] = "1000"
        site.serve(workers=None)
        time.sleep(3)  # The worker is starting.
        yield bench


def describe_load(records: list[Record]) -> str:
    shares = [100 * len(record.delays) / record.offered for record in records]
    p95 = 1000 * np.percentile(delays_of(records), 95)
    return f"{np.mean(shares):.1f}% answered (each {min(shares):.0f} to {max(shares):.0f}), p95 {p95:.0f} ms"


def describe_naming(records: list[Record], members: list[str]) -> str:
    waits, lingering = [], [0]
    for record in records:
        visits = [list(frames) for _, frames in itertools.groupby(record.seen, key=lambda frame: frame[1])][1:-1]
        for visit in (visit for visit in visits if visit[0][1]):
            who, began = visit[0][1], visit[0][0] - 1 / RATE
            lingering += [n for n, (_, _, names) in enumerate(visit, 1) if set(names) - {who}]
            if who in members:
                waits.append(next((at - began for at, _, names in visit if who in names), np.inf))
    return f"named after {np.median(waits):.2f} s (worst {max(waits):.2f}), last name lingers {max(lingering)} frames"


def with_fades(clips: dict[str, list[bytes]]) -> Reel:
    reel: Reel = []
    for (name, frames), (_, following) in itertools.pairwise([*clips.items(), next(iter(clips.items()))]):
        first, second = common.decoded(frames[-1]), common.decoded(following[0])
        reel += [(name, jpeg) for jpeg in frames]
        reel += [("", to_jpeg(cv2.addWeighted(first, 1 - s, second, s, 0), 80)) for s in np.linspace(0, 1, 22)[1:-1]]
    return reel


def cost_of_a_frame(bench: Bench, data: Path, name: str, reel: Reel, cameras: int) -> list[Record]:
    run = partial(bench.run, reel, cameras, len(reel) / RATE)
    (records, cost, _), baseline = common.beside_baseline(data, [jpeg for _, jpeg in reel], run)
    print(f"{name}, {cameras} cameras: {cost:.2f} ms against {baseline:.1f}, {baseline / cost:.1f}x")
    print(f"  {describe_load(records)}; {bench.megabytes:.0f} MB", flush=True)
    return records


def overload(bench: Bench, data: Path, queue: Reel, cameras: int, members: list[str]) -> None:
    """Find the load that holds, from `cameras` downward, and then double it."""
    answered = []
    for load in range(cameras, 0, -10):
        records = cost_of_a_frame(bench, data, "queue", queue, load)
        answered.append(len(delays_of(records)))
        if holds(records):
            break
    records, _, page = bench.run(queue, 2 * load, len(queue) / RATE, guests=2)
    records, guests = records[:-2], records[-2:]
    print(f"{2 * load} cameras: {len(delays_of(records)) / max(answered):.0%} of the peak's frames")
    print(f"  {describe_load(records)}; {describe_naming(records, members)}")
    print(f"  guests {describe_load(guests)}; slowest page {page:.2f} s; {bench.megabytes:.0f} MB", flush=True)


def soak(bench: Bench, queue: Reel, crowd: Reel, minutes: float) -> None:
    turns = round(minutes * SOAK_TURNS_PER_MINUTE)
    for turn in range(turns):
        bench.run(crowd if turn % 3 == 0 else queue, 8, 9.5, guests=1)
        if turn % 10 == 0 or turn == turns - 1:
            print(f"{bench.megabytes:.0f} MB after {(turn + 1) / SOAK_TURNS_PER_MINUTE:.0f} minutes", flush=True)


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--methods", nargs="+", default=list(METHODS))
    parser.add_argument("--quick", action="store_true", help="only the cost of a frame")
    parser.add_argument("--soak", type=float, default=0, help="minutes of cameras coming and going, and nothing else")
    options = parser.parse_args()
    clips = speakers(options.data)
    queue, members = [(name, jpeg) for name, frames in clips.items() for jpeg in frames], list(clips)[:-1]
    crowd = [("", jpeg) for jpeg in common.as_webcam(options.data / "videos/doorway.mp4")]
    for method in options.methods:
        print(f"== {method}")
        with serving(options.data, method, clips) as bench:
            bench.run(queue, 8, 3)
            if options.soak:
                soak(bench, queue, crowd, options.soak)
            elif method not in common.LEARNED:
                print(f"one camera: {describe_load(bench.run(queue, 1, 15)[0])}")
            else:
                cost_of_a_frame(bench, options.data, "queue", queue, 1)
                cost_of_a_frame(bench, options.data, "crowd", crowd, 5)
                print(f"  {describe_naming(cost_of_a_frame(bench, options.data, 'queue', queue, 20), members)}")
                if not options.quick:
                    print(f"slow swaps: {describe_naming(bench.run(with_fades(clips), 5, 25)[0], members)}")
                    overload(bench, options.data, queue, GOAL[method], members)


if __name__ == "__main__":
    main()
