"""The two papers' claims. A face counts as found if both eyes lie within a quarter of their distance of YuNet's."""

import json
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from benchmarks import common
from recognition import methods
from recognition.arrays import Image
from recognition.faces import Box, Face
from recognition.images import read_photo, read_video
from recognition.matching.model import Model
from recognition.picture import Picture

FRONTAL, TURNED = (0, 1), (2, 3)  # imm's shots
RECOGNITION = {
    "Paper 1, its own segmenter": "gt --method eigenfaces fisherfaces --plain",
    "Paper 1, the builtin finder": "gt --method eigenfaces fisherfaces --plain --finder builtin",
    "Paper 1 with population statistics, the builtin finder": "gt --method eigenfaces fisherfaces --finder builtin",
    "Paper 2": "orl --method wavelet-svd --plain --finder none --enrol 5",
    "Paper 2 with population statistics": "orl --method wavelet-svd --finder none --enrol 5",
}


def is_on(face: Face, truth: Face) -> bool:
    eyes = truth.landmarks[:2]
    return bool(np.linalg.norm(face.landmarks[:2] - eyes, axis=1).max() < 0.25 * np.linalg.norm(eyes[0] - eyes[1]))


def share(outcomes: Iterable[bool]) -> str:
    listed = list(outcomes)
    return f"{100 * np.mean(listed):.0f}% of {len(listed)}"


class Stage:
    """imm's sitters, cut from their green backdrop and placed before gt's wooden bookcase."""

    def __init__(self, data: Path) -> None:
        self.reference = methods.best_finder(data / "weights")
        self.paper = methods.load("fisherfaces")
        shelves = common.decoded((data / "faces/gt/s01/01.jpg").read_bytes())[:, 40:200]
        self.room = np.hstack([shelves, shelves[:, ::-1]] * 2)
        everyone = (list(map(common.decoded, photos)) for photos in common.photos_of(data / "faces/imm").values())
        self.people = [shots for shots in everyone if np.ptp(shots[0][:40, :40].mean(axis=(0, 1))) > 10]
        poster = cv2.resize(common.decoded((data / "faces/gt/s02/01.jpg").read_bytes())[100:400, 220:440], (130, 177))
        self.room_with_poster = self.room.copy()
        self.room_with_poster[10:187, 5:135] = poster

    def place(self, sitter: Image, area: float = 0.1, degrees: float = 0, room: Image | None = None) -> Picture:
        """`area` is the face's share of the frame."""
        box = self.reference.find(Picture.of(sitter))[0].box
        is_sitter = (sitter[..., 2].astype(int) > sitter[..., 1] - 8).astype(np.uint8)
        placing = cv2.getRotationMatrix2D(
            (box.centre.real, box.centre.imag), degrees, (area * 640 * 480 / box.area) ** 0.5
        )
        placing = placing + np.array([[0, 0, 360 - box.centre.real], [0, 0, 250 - box.centre.imag]])
        mask = cv2.warpAffine(cv2.medianBlur(is_sitter, 9), placing, (640, 480))[..., None]
        return Picture.of(
            np.where(mask, cv2.warpAffine(sitter, placing, (640, 480)), self.room if room is None else room)
        )

    def segment(self, picture: Picture, room: Image | None = None) -> list[Face]:
        watcher = self.paper.finder.watch()
        watcher.relearn()
        for _ in range(4):
            watcher.see(Picture.of(self.room if room is None else room))
        return watcher.see(picture)

    def is_found(self, picture: Picture, faces: list[Face] | None = None) -> bool:
        faces = self.segment(picture) if faces is None else faces
        return any(is_on(face, truth) for truth in self.reference.find(picture) for face in faces)

    def shots(self, numbers: Iterable[int], **placing: float) -> list[Picture]:
        return [
            self.place(shots[n], placing.get("area", 0.1), placing.get("degrees", 0))
            for n in numbers
            for shots in self.people
        ]


def segmentation(stage: Stage) -> None:
    frontal = stage.shots(FRONTAL)
    print("Near-frontal, with a background:", share(map(stage.is_found, frontal)))
    print("  the same without one:", share(stage.is_found(each, stage.paper.finder.find(each)) for each in frontal))
    for area in (0.035, 0.02):
        print(f"Faces of {area:.1%} of the frame:", share(map(stage.is_found, stage.shots(FRONTAL, area=area))))
    print("Turned about 30°:", share(map(stage.is_found, stage.shots(TURNED))))
    for degrees in (10, 20, 30):
        tilted = stage.shots([0], degrees=degrees) + stage.shots([0], degrees=-degrees)
        print(f"Leaning {degrees}°:", share(map(stage.is_found, tilted)))
    room = stage.room_with_poster
    boxes = [stage.segment(stage.place(shots[0], room=room), room) for shots in stage.people]
    print("The poster is boxed:", share(any(face.box.centre.real < 140 for face in faces) for faces in boxes))


def recognition_by_pose(stage: Stage) -> None:
    def vector(picture: Picture) -> np.ndarray | None:
        return next((stage.paper.descriptor.describe(picture, face) for face in stage.segment(picture)), None)

    enrolled = [
        (str(n), vector(stage.place(shots[shot]))) for n, shots in enumerate(stage.people) for shot in (1, 4, 5)
    ]
    known = [(label, each) for label, each in enrolled if each is not None]
    model = Model.fit(stage.paper.population, np.array([each for _, each in known]), [label for label, _ in known])
    poses = {
        "frontal": stage.shots([0]),
        "leaning 20°": stage.shots([0], degrees=20),
        "turned 30°": stage.shots(TURNED),
    }
    for pose, pictures in poses.items():
        matches = [None if each is None else model.match(each) for each in map(vector, pictures)]
        print(
            f"Nearest right, {pose}:",
            share(bool(m and m.nearest == str(n % len(stage.people))) for n, m in enumerate(matches)),
        )


def doorway(stage: Stage, data: Path) -> None:
    watcher, outcomes, spent, frames = stage.paper.finder.watch(), list[bool](), 0.0, 0
    for frame in read_video(data / "videos/doorway.mp4"):
        started = time.process_time()
        faces = watcher.see(frame)
        spent, frames = spent + time.process_time() - started, frames + 1
        truths = [truth for truth in stage.reference.find(frame) if abs(truth.turn) < 0.15 and truth.box.width >= 60]
        outcomes += [any(is_on(face, truth) for face in faces) for truth in truths]
    print(
        f"Doorway, near-frontal faces of 60 pixels or more: {share(outcomes)}; {1000 * spent / frames:.1f} ms a frame"
    )


def against_haar(stage: Stage, data: Path) -> None:
    """A cascade gives no eyes, so here the largest box need only be of a like size and mostly cover YuNet's."""
    finder = methods.load("wavelet-svd").finder
    for name in ("gt", "imm"):
        paths = sorted((data / "faces" / name).glob("*/*"))
        command = ["uv", "run", "--quiet", str(Path(__file__).with_name("haar.py")), *map(str, paths)]
        haar = [json.loads(line) for line in subprocess.check_output(command, text=True).splitlines()]
        results = {"Haar": [(Box(*box) if box else None, spent) for box, spent in haar], "Paper 2": []}
        for picture in map(read_photo, paths):
            started = time.process_time()
            box = max((face.box for face in finder.find(picture)), key=lambda box: box.area, default=None)
            results["Paper 2"].append((box, time.process_time() - started))
        truths = [
            max((face.box for face in stage.reference.find(read_photo(path))), key=lambda b: b.area) for path in paths
        ]
        for rival, boxes in results.items():
            right = [
                bool(box and box.overlap(truth) > 0.6 and 0.6 < box.width / truth.width < 1.7)
                for (box, _), truth in zip(boxes, truths, strict=True)
            ]
            print(f"{rival} on {name}: {share(right)}, {1000 * np.mean([spent for _, spent in boxes]):.1f} ms")


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--segmenter-only", action="store_true")
    options = parser.parse_args()
    stage = Stage(options.data)
    segmentation(stage)
    recognition_by_pose(stage)
    doorway(stage, options.data)
    if options.segmenter_only:
        return
    against_haar(stage, options.data)
    with common.scratch_site(options.data) as site:
        for title, words in RECOGNITION.items():
            folder, *flags = words.split()
            print(title, site.run("evaluate", options.data / "faces" / folder, *flags), sep="\n", flush=True)


if __name__ == "__main__":
    main()
