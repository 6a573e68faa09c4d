"""Kiosks in Chromium while a meeting is open: before an empty corridor, before a queue, and as someone steps up."""

import shutil
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import common, live
from recognition.images import to_jpeg
from tests.player import NO_BACKGROUND_TRAFFIC, play_in_browser
from tests.served import Site

NOISE = 6  # grey levels, as a webcam has indoors
IDLE_SECONDS, BUSY_SECONDS, SETTLING_SECONDS = 48, 15, 4

Reels = dict[str, list[bytes]]


def reels_of(data: Path, clips: Reels) -> Reels:
    # The median over time takes the people out.
    corridor = np.median([common.decoded(each) for each in common.as_webcam(data / "videos/doorway.mp4")[::8]], axis=0)
    random = np.random.default_rng(0)
    noisy = (np.clip(corridor + random.normal(0, NOISE, corridor.shape), 0, 255).astype(np.uint8) for _ in range(10))
    reels = {
        "empty": [to_jpeg(each, 95) for each in noisy],
        "queue": [jpeg for each in clips.values() for jpeg in each],
    }
    return reels | {name: frames[:10] for name, frames in clips.items()}


def open_kiosk(browser: Browser, site: Site, reels: Reels) -> Page:
    key = site.run("create_key", "--gallery", "bench", "--scope", "kiosk")
    page = browser.new_context(viewport={"width": 480, "height": 400}).new_page()
    page.context.add_cookies([{"name": "faceweb_kiosk", "value": key, "url": site.url}])
    play_in_browser(page, reels)
    page.goto(f"{site.url}/kiosk/")
    page.get_by_text("Look at the camera").wait_for()
    return page


def cost(site: Site, pages: list[Page], reel: str, seconds: float) -> tuple[float, float]:
    """Each second: the web processes' CPU in milliseconds, and the kilobytes sent. The worker has no part."""
    for page in pages:
        page.evaluate("reel => player.play(reel)", reel)
    time.sleep(SETTLING_SECONDS if reel == "empty" else 2)

    def totals() -> tuple[float, float]:
        return common.cpu_seconds(site.web_processes()), sum(page.evaluate("player.bytes") for page in pages)

    cpu, sent = totals()
    time.sleep(seconds)
    cpu_after, sent_after = totals()
    return 1000 * (cpu_after - cpu) / seconds, (sent_after - sent) / 1000 / seconds


def compare(site: Site, pages: list[Page], at_rest: float) -> None:
    idle_cpu, idle_sent = cost(site, pages, "empty", IDLE_SECONDS)
    busy_cpu, busy_sent = cost(site, pages, "queue", BUSY_SECONDS)
    idle_cpu, busy_cpu, count = idle_cpu - at_rest, busy_cpu - at_rest, len(pages)
    print(f"{count} kiosks, each: {idle_cpu / count:.2f} ms idle, {busy_cpu / count:.1f} busy", end="")
    print(f" (1/{busy_cpu / idle_cpu:.0f}); {idle_sent / count:.1f} kB idle, {busy_sent / count:.0f} busy", end="")
    print(f" (1/{busy_sent / idle_sent:.0f})", flush=True)


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--method", choices=common.LEARNED, default="sface")
    parser.add_argument("--kiosks", type=int, default=5)
    options = parser.parse_args()
    clips = live.speakers(options.data)
    reels = reels_of(options.data, clips)
    with live.serving(options.data, options.method, clips) as bench, ExitStack() as stack:
        bench.run([("", jpeg) for jpeg in next(iter(clips.values()))], 8, 1)
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=NO_BACKGROUND_TRAFFIC)
        at_rest, _ = cost(bench.site, [], "empty", BUSY_SECONDS)
        print(f"With no camera, the web processes take {at_rest:.2f} ms a second, which is left out below.")
        pages = [open_kiosk(browser, bench.site, reels)]
        waits: list[float] = []
        for member in list(clips)[:-1] * 2:
            pages[0].evaluate("player.play('empty')")
            time.sleep(4 + len(waits) / 7)  # so that they come at any point between two idle frames
            waits.append(pages[0].evaluate("reel => player.stepUp(reel)", member))
        print(f"From stepping up to a name: median {statistics.median(waits):.0f} ms, at most {max(waits):.0f}")
        compare(bench.site, pages, at_rest)
        pages += [open_kiosk(browser, bench.site, reels) for _ in range(options.kiosks - 1)]
        compare(bench.site, pages, at_rest)


if __name__ == "__main__":
    main()
