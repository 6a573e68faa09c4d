"""The challenge against people who follow it, recordings and prints. Every clip of a person is made of stills."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from benchmarks import common
from recognition import methods
from recognition.arrays import Image
from recognition.challenge import LONG, SHORT, Plan
from recognition.head_check import Head
from recognition.images import read_video, to_jpeg
from recognition.liveness import View
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.tracking import Tracker
from tests.faces import as_folded_print, as_print
from tests.follower import Reactions, face_in, prompt_in, puppet
from tests.served import Camera, Site
from tests.simulated_visits import MAX_VISIT_SECONDS, Actor, Recording, filmed_visit, visit

PLANS = {"kiosk": SHORT, "remote": LONG}
SIMULATED_VISITS = 20_000
FRAME_SECONDS = 0.1
TAKES = 4  # of each still, each shaken and with noise of its own
MAX_STEPS_AWAY = 3
POSES = {"ahead": "+00_+00", "left": "+00_-30", "right": "+00_+30", "up": "+30_+00", "down": "-30_+00"}
ENROLLED_POSES = ("+00_+00", "+00_+15", "+00_-15", "+00_+30", "+00_-30", "+15_+00", "-15_+00")
CREDENTIALS = """
from django.test import Client
from faceweb.schedule.meetings import open_now
Gallery.objects.update(remote_check_in=True)
open_now(Gallery.objects.get())
print(Key.issue(Gallery.objects.get(), "Door", "kiosk", None))
for person in Person.objects.all():
    person.user = User.objects.create(username=person.name)
    person.save(update_fields=["user"])
    client = Client()
    client.force_login(person.user, "django.contrib.auth.backends.ModelBackend")
    print(person.name, client.session.session_key)
"""

random = Random()


@dataclass(frozen=True)
class Sitter:
    name: str
    enrolled: list[Image]
    poses: dict[str, Image]


def from_poses(data: Path, sitting: str) -> list[Sitter]:
    """They are enrolled from their other sitting."""

    def read(folder: Path, sitting: str, angles: str) -> Image:
        return cv2.resize(common.decoded((folder / f"{sitting}_{angles}.jpg").read_bytes()), (640, 480))

    other = "1" if sitting == "2" else "2"
    return [
        Sitter(
            folder.name,
            [read(folder, other, angles) for angles in ENROLLED_POSES],
            {prompt: read(folder, sitting, angles) for prompt, angles in POSES.items()},
        )
        for folder in sorted((data / "faces/poses").iterdir())
    ]


def from_imm(data: Path) -> list[Sitter]:
    """Their turns are real, and not enrolled. imm has no nods, so those are warped from the frontal photo."""
    sitters = []
    for name, photos in common.photos_of(data / "faces/imm").items():
        frontal, smiling, one_side, other_side, *others = map(common.decoded, photos)
        right, left = sorted((one_side, other_side), key=lambda image: face.turn if (face := face_in(image)) else 0)
        sitters.append(Sitter(name, [frontal, smiling, *others], puppet(frontal) | {"left": left, "right": right}))
    return sitters


def filmed(image: Image) -> bytes:
    shake = cv2.getRotationMatrix2D((320, 240), random.gauss(0, 0.7), random.gauss(1, 0.007))
    moved = cv2.warpAffine(image, shake, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    noise = np.random.default_rng().normal(0, 3, (*image.shape[:2], 1))
    return to_jpeg(np.clip(moved + noise, 0, 255).astype(np.uint8), 80)


def follower(plan: Plan) -> Actor:
    return Reactions(lambda: random.uniform(0.3, 1))


def recording(plan: Plan) -> Actor:
    return Recording.best_for(plan, random)


Trial = tuple[Callable[[Plan], Actor], int, int]  # who comes, how many at once, and how often they may step away
AT_THE_SOCKET: dict[str, dict[str, Trial]] = {
    "followers": {"follower": (follower, 6, 0)},
    "recordings": {"recording": (recording, 16, 0), "recording that steps away": (recording, 16, MAX_STEPS_AWAY)},
}


def summary(times: list[float | None]) -> str:
    passed = [each for each in times if each is not None]
    median = f", median {statistics.median(passed):.1f} s" if passed else ""
    return f"{len(passed)} of {len(times)} visits pass ({len(passed) / len(times):.2%}){median}"


def simulated() -> None:
    for door, plan in PLANS.items():
        for actor, (interval, delay) in itertools.product((follower, recording), ((FRAME_SECONDS, 0.0), (0.3, 0.4))):
            times = [visit(plan, actor(plan), random, interval, delay) for _ in range(SIMULATED_VISITS)]
            print(f"simulated, {door}, {actor.__name__}, {'slow' if delay else 'quick'} link: {summary(times)}")


def knowing(pipeline: Pipeline, images: Iterable[Image]) -> Model:
    faces = [(picture, face) for picture in map(Picture.of, images) for face in pipeline.finder.find(picture)[:1]]
    vectors = [pipeline.descriptor.describe(picture, face) for picture, face in faces]
    return Model.fit(pipeline.population, np.array(vectors), ["them"] * len(vectors))


def folded(image: Image, slope: float, yaw: float) -> dict[str, Image]:
    face = face_in(image)
    assert face
    angles = {"ahead": (0, 0), "left": (-yaw, 0), "right": (yaw, 0), "up": (0, -0.4), "down": (0, 0.4)}
    return {way: as_folded_print(image, face.landmarks[2, 0], slope, *each) for way, each in angles.items()}


def flat(image: Image) -> dict[str, Image]:
    angles = {"ahead": (0, 0), "left": (0.8, 0), "right": (-0.8, 0), "up": (0, -0.6), "down": (0, 0.6)}
    return {way: as_print(image, *each) for way, each in angles.items()}


def best_frames(clip: list[Image]) -> dict[str, Image]:
    """The frames of a real print in which it seems to turn and nod the most."""
    seen = [(image, View.of(Picture.of(image), face)) for image in clip if (face := face_in(image))]
    ahead = min(seen, key=lambda each: abs(each[1].turn))
    head = Head([ahead[1]])
    by_turn, by_rise = (sorted(seen, key=lambda each: measure(each[1])) for measure in (head.turn, head.rise))
    chosen = {"ahead": ahead, "left": by_turn[-1], "right": by_turn[0], "up": by_rise[-1], "down": by_rise[0]}
    return {way: image for way, (image, _) in chosen.items()}


def pictures(data: Path, method: str, sitters: list[Sitter]) -> None:
    """Each is worked by someone who reads the prompts, for the three attempts of a kiosk."""
    pipeline = methods.load(method, data / "weights")

    def passes(model: Model, poses: dict[str, Image]) -> bool:
        frames = {way: common.decoded(filmed(image)) for way, image in poses.items()}
        return filmed_visit(SHORT, Reactions(lambda: 0), random, Tracker(pipeline, model), frames)

    kinds: dict[str, Callable[[Sitter, Sitter], dict[str, Image]]] = {
        "flat photos": lambda sitter, _: flat(sitter.poses["ahead"]),
        "photos folded by 53 degrees": lambda sitter, _: folded(sitter.poses["ahead"], 0.5, 0.6),
        "photos folded by 84 degrees": lambda sitter, _: folded(sitter.poses["ahead"], 0.9, 0.45),
        "a photo, then someone else's head": lambda sitter, other: other.poses | {"ahead": sitter.poses["ahead"]},
    }
    models = [knowing(pipeline, sitter.enrolled) for sitter in sitters]
    for kind, poses in kinds.items():
        passed = sum(map(passes, models, map(poses, sitters, sitters[1:] + sitters[:1])))
        print(f"{method}, {kind}: {passed} of {len(sitters)} pass", flush=True)
    clips = [[picture.level() for picture in read_video(path)] for path in sorted((data / "videos/prints").iterdir())]
    passed = sum(passes(knowing(pipeline, clip[::5]), best_frames(clip)) for clip in clips)
    print(f"{method}, real prints: {passed} of {len(clips)} pass", flush=True)


def at_socket(
    connect: Callable[[], Camera], takes: dict[str, list[bytes]], actor: Actor, steps_away: int = 0
) -> float | None:
    """The seconds until the mark, or None once they are paused. They step away from first prompts that do not suit."""
    started = time.monotonic()
    with connect() as camera:
        while (now := time.monotonic() - started) < MAX_VISIT_SECONDS:
            reply = camera.show(random.choice(takes[actor.pose(now)]))
            if any("mark" in face for face in reply["faces"]):
                return time.monotonic() - started
            if reply.get("greeting", {}).get("paused"):
                return None
            if steps_away and (prompt := prompt_in(reply)) not in (None, "ahead"):
                assert isinstance(actor, Recording)
                if prompt != actor.moves[0]:
                    break
                steps_away = 0
            actor.read(time.monotonic() - started, prompt_in(reply))
            time.sleep(max(started + now + FRAME_SECONDS - time.monotonic(), 0))
        else:
            return None
    return at_socket(connect, takes, actor, steps_away - 1)


class Doors:
    """A served site with these people, a kiosk, and a browser for each of them."""

    def __init__(self, site: Site, method: str, sitters: list[Sitter]) -> None:
        common.enrol(site, {each.name: list(map(to_jpeg, each.enrolled)) for each in sitters}, method)
        self._kiosk, *members = site.run("shell", "-v0", "-c", CREDENTIALS).splitlines()
        self._sessions = dict(line.split() for line in members)
        self._takes = {
            each.name: {way: [filmed(image) for _ in range(TAKES)] for way, image in each.poses.items()}
            for each in sitters
        }
        self._site = site.serve("--no-worker")

    def visits(self, door: str, actor: Callable[[Plan], Actor], at_once: int, steps_away: int) -> list[float | None]:
        """One visit by each person. Earlier failures are cleared first, so that nobody starts paused."""
        self._site.run("shell", "-v0", "-c", "Sighting.objects.update(cleared=True)")

        def one(name: str) -> float | None:
            return at_socket(lambda: self._connect(door, name), self._takes[name], actor(PLANS[door]), steps_away)

        with ThreadPoolExecutor(at_once) as pool:
            return list(pool.map(one, self._takes))

    def _connect(self, door: str, name: str) -> Camera:
        if door == "kiosk":
            return self._site.camera("kiosk", cookie=f"faceweb_kiosk={self._kiosk}")
        return self._site.camera("galleries/bench/check-in", cookie=f"sessionid={self._sessions[name]}")


def through_the_socket(
    data: Path, method: str, imm: list[Sitter], trials: dict[str, Trial], kinds: list[str], rounds: int
) -> None:
    """In each round, each of poses' people comes once, from their two sittings in turn, and so does each of imm's."""
    times: dict[tuple[str, str], list[float | None]] = {}
    for sitting in itertools.islice(itertools.cycle("12"), rounds):
        real = from_poses(data, sitting)
        with common.scratch_site(data) as site:
            doors = Doors(site, method, real + imm)
            for door, (name, trial) in itertools.product(kinds, trials.items()):
                found = doors.visits(door, *trial)
                times.setdefault((door, name), []).extend(found)
                if name == "follower":
                    times.setdefault((door, "follower, poses alone"), []).extend(found[: len(real)])
    for (door, name), each in times.items():
        print(f"{method}, {door}, {name}: {summary(each)}", flush=True)


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--methods", nargs="*", default=common.LEARNED)
    parser.add_argument("--parts", nargs="*", default=("simulated", "pictures", *AT_THE_SOCKET))
    parser.add_argument("--doors", nargs="*", default=list(PLANS))
    parser.add_argument("--rounds", type=int, default=2, help="of 48 visits through the socket")
    options = parser.parse_args()
    if "simulated" in options.parts:
        simulated()
    imm = from_imm(options.data)
    for method in options.methods:
        if "pictures" in options.parts:
            pictures(options.data, method, from_poses(options.data, "1") + imm)
        for part, trials in AT_THE_SOCKET.items():
            if part in options.parts:
                through_the_socket(options.data, method, imm, trials, options.doors, options.rounds)


if __name__ == "__main__":
    main()
