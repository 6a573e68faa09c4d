"""How many faces the two learned finders find: in everyday photos, on their side, leaning, and enlarged."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

import cv2
import numpy as np

from benchmarks import common
from recognition import methods
from recognition.arrays import Image
from recognition.faces import Face
from recognition.finders import Finder
from recognition.images import Frame
from recognition.picture import Picture
from training import fairface

LARGE_SIDE = 8000
LARGE_PHOTOS = 90
MIN_SHARE, MAX_SHARE = 0.19, 0.7  # of a FairFace photo's side, for the box of its face
LEAN = 30  # degrees


def central_face(finder: Finder, image: Image) -> Face | None:
    """FairFace's face is in the middle of its photo, and about a third as wide. No other box counts."""
    picture = Picture.of(image)
    for face in finder.find(picture):
        is_central = face.box.overlap(picture.box.grown(1 / 16)) > 0.9
        if is_central and MIN_SHARE < min(face.box.width, face.box.height) / picture.width < MAX_SHARE:
            return face
    return None


def share_found(finder: Finder, images: Iterable[Image], is_right: Callable[[Face], bool] = bool) -> str:
    faces = [central_face(finder, image) for image in images]
    return f"{100 * np.mean([face is not None and is_right(face) for face in faces]):.1f}%"


def turned_by(quarter_turns: int) -> Callable[[Face], bool]:
    """Whether the landmarks say that the face is turned so far clockwise."""
    return lambda face: round(face.tilt / (np.pi / 2)) % 4 == quarter_turns


def leaning(image: Image, degrees: float) -> Image:
    height, width = image.shape[:2]
    return cv2.warpAffine(image, cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1), (width, height))


def everyday_photos(finder: Finder, images: list[Image]) -> None:
    print("  as they are:", share_found(finder, images, turned_by(0)))
    for turns in (1, 2, 3):
        turned = (np.ascontiguousarray(np.rot90(image, -turns)) for image in images)
        print(f"  turned by {90 * turns}°:", share_found(finder, turned, turned_by(turns)))
    leant = (leaning(image, LEAN if index % 2 else -LEAN) for index, image in enumerate(images))
    print(f"  leaning by {LEAN}°:", share_found(finder, leant), flush=True)


def large_photos(finder: Finder, images: list[Image]) -> None:
    """Of the faces that are found in a photo as it is, how many get the same box when it is enlarged."""
    same = []
    for image in images[:LARGE_PHOTOS]:
        if small := central_face(finder, image):
            expected = small.box.scaled(LARGE_SIDE / image.shape[1])
            boxes = [face.box for face in finder.find(Picture.of(cv2.resize(image, (LARGE_SIDE, LARGE_SIDE))))]
            same.append(any((box & expected).area > 0.5 * max(box.area, expected.area) for box in boxes))
    print(f"  the same box at {LARGE_SIDE} pixels: {sum(same)} of {len(same)}", flush=True)


def live_frames(finder: Finder, video: Path) -> None:
    jpegs, watcher = common.as_webcam(video), finder.watch()
    started = time.process_time()
    faces = sum(len(watcher.see(Frame(jpeg))) for jpeg in jpegs)
    milliseconds = 1000 * (time.process_time() - started) / len(jpegs)
    print(f"  {video.name}: {faces} faces in {len(jpegs)} frames, {milliseconds:.2f} ms of CPU a frame", flush=True)


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--methods", nargs="*", default=common.LEARNED)
    options = parser.parse_args()
    images = [common.decoded(photo.path.read_bytes()) for photo in fairface.left_out_half(options.data)]
    for method in options.methods:
        finder = methods.load(method, options.data / "weights").finder
        print(f"{method}, on {len(images)} photos that were left out:")
        everyday_photos(finder, images)
        large_photos(finder, images)
        live_frames(finder, options.data / "videos/doorway.mp4")


if __name__ == "__main__":
    main()
