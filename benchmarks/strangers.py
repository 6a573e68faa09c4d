"""Strangers who linger and come back, through the socket; and boxes in pictures that have no face."""

import time
from pathlib import Path

import cv2
import numpy as np
import skimage.data

from benchmarks import common
from recognition import methods
from recognition.images import to_jpeg
from recognition.picture import Picture

FRAMES_PER_PHOTO = 5
FACELESS = "brick chelsea clock coffee coins grass gravel horse hubble_deep_field moon page retina rocket text"


def lingering(photos: list[bytes], random: np.random.Generator) -> list[bytes]:
    """Each photo for half a second, shaken and with noise, so that no two frames are the same."""
    frames = []
    for image in map(common.decoded, photos):
        for _ in range(FRAMES_PER_PHOTO):
            shake = cv2.getRotationMatrix2D((320, 240), random.normal(0, 1.5), random.normal(1, 0.015))
            moved = cv2.warpAffine(image, shake, (640, 480))
            frames.append(to_jpeg(cv2.add(moved, random.integers(0, 6, (480, 640, 1), np.uint8).repeat(3, 2)), 80))
    return frames


def through_the_socket(data: Path, method: str) -> None:
    """Every third person of gt, webcam and imm is a stranger, who shows all of their photos and then returns."""
    sets = common.ENROLLED
    people = {f"{s} {name}": each for s in sets for name, each in common.photos_of(data / "faces" / s).items()}
    strangers = set(list(people)[::3])
    members = {name: each[: sets[name.split()[0]]] for name, each in people.items() if name not in strangers}
    random = np.random.default_rng(0)
    visits = {name: lingering(people[name], random) for name in sorted(strangers)}
    returns = {name: lingering(people[name][len(each) :][:6], random) for name, each in members.items()}
    with common.scratch_site(data) as site:
        common.enrol(site, members, method)
        cookie = site.run("shell", "-v0", "-c", common.STAFF_COOKIE)
        site.serve("--no-worker")
        for size in (200, 1000):
            common.enrol(site, common.photos_of(data / "faces/lfw", slice(round((size - len(members)) * 1.03))), method)
            time.sleep(2)
            with site.camera("galleries/bench", cookie=cookie) as camera:

                def named(frames: list[bytes]) -> set[str]:
                    return {face["person"] for face in camera.film(frames) if face["person"]}

                wrong = {name for frames in (1, -1) for name in visits if named(visits[name][::frames])}
                found = {name: named(frames) for name, frames in returns.items() if frames}
            enrolled = site.run("shell", "-v0", "-c", "print(ModelVersion.objects.get(in_use=True).people_count)")
            print(
                f"{method}, {enrolled} people: {len(wrong)} of {len(visits)} strangers named in "
                f"{2 * sum(map(len, visits.values()))} frames; {sum(name in found[name] for name in found)} of "
                f"{len(found)} members named, {sum(bool(found[name] - {name}) for name in found)} misnamed",
                *sorted(wrong),
                flush=True,
            )


def false_boxes(data: Path) -> None:
    """scikit-image's pictures, and the bookcase of gt with its sitter painted out, each in four orientations."""
    images = [
        np.uint8(255) * i if i.dtype == bool else i for i in (getattr(skimage.data, n)() for n in FACELESS.split())
    ]
    images = [cv2.resize(image[..., ::-1] if image.ndim == 3 else image, (640, 480)) for image in images]
    for photos in common.photos_of(data / "faces/gt").values():
        room = common.decoded(photos[0])
        for face in methods.best_finder(data / "weights").find(Picture.of(room)):
            room[face.box.grown(1.5).slices] = 60
        images.append(room)
    pictures = [view for image in images for view in (image, *(cv2.flip(image, axis) for axis in (0, 1, -1)))]
    for name in methods.METHODS:
        finder = methods.load(name, data / "weights").finder
        boxes = sum(len(finder.find(Picture.of(picture))) for picture in pictures)
        print(f"{name}: {boxes} boxes in {len(pictures)} pictures without a face")


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--methods", nargs="*", default=common.LEARNED)
    options = parser.parse_args()
    false_boxes(options.data)
    for method in options.methods:
        through_the_socket(options.data, method)


if __name__ == "__main__":
    main()
