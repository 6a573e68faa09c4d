"""The two papers' claims. A face counts as found if both eyes lie within a quarter of their distance of YuNet's."""

import json
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks import common
from recognition import methods
from recognition.arrays import Array, Image
from recognition.evaluation import evaluate
from recognition.faces import Box, Face
from recognition.images import Frame, people_in, read_photo, read_video, to_jpeg
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.plain import PlainModel
from recognition.portraits import portrait_of
from recognition.tracking import Tracker
from tests.faces import angles_of, poses_within

FRONTAL, TURNED = (0, 1), (2, 3)  # imm's shots
PAPERS = ("fisherfaces", "eigenfaces", "wavelet-svd")
ENROLLED = 9  # photos of each person, as in paper 1
EMPTY_FRAMES, FRAMES_PER_PHOTO = 4, 3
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


def largest(faces: list[Face]) -> Face | None:
    return max(faces, key=lambda face: face.box.width, default=None)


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
        return watcher.see(picture) or watcher.see(picture)  # A camera tries one correction of colour in each frame.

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


def segmenter(stage: Stage, data: Path) -> None:
    segmentation(stage)
    recognition_by_pose(stage)
    doorway(stage, data)


def against_haar(stage: Stage, data: Path) -> None:
    """A cascade gives no eyes, so here the largest box need only be of a similar size and mostly cover YuNet's."""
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


def plain_wall_and_webcams(data: Path) -> None:
    """Still photos, as `evaluate` measures them, and how many of its boxes lie on the face."""
    reference = methods.best_finder(data / "weights")
    for title, people in (("poses within 15°", poses_within(data, 15)), ("webcam", people_in(data / "faces/webcam"))):
        pictures = [read_photo(path) for paths in people.values() for path in paths]
        truths = [largest(reference.find(picture)) for picture in pictures]
        for name in PAPERS:
            paper = methods.load(name)
            rates = evaluate(paper, people, reference, enrol=ENROLLED).rates
            faces = [largest(paper.finder.find(picture)) for picture in pictures]
            placed = share(
                bool(face and truth and is_on(face, truth)) for face, truth in zip(faces, truths, strict=True)
            )
            print(f"{name} on {title}:", *(f"{rate} {rates[rate]:.1f}" for rate in rates), f"; on the eyes {placed}")


def enrolled(pictures: Iterable[tuple[str, Picture]], data: Path) -> tuple[Array, list[str]]:
    """Paper 1's vectors, and the person of each."""
    paper, cropper = methods.load("fisherfaces"), methods.best_finder(data / "weights")
    vectors, people = [], []
    for person, picture in pictures:
        portrait = portrait_of(picture, cropper)
        if (vector := paper.describe_known(portrait.picture, portrait.box)) is not None:
            vectors.append(vector)
            people.append(person)
    return np.array(vectors), people


def known_angles(data: Path) -> None:
    """Paper 1 on the second sitting of poses, with the first enrolled within 15°. Segmentation counts both sittings."""
    paper, reference = methods.load("fisherfaces"), methods.best_finder(data / "weights")
    first = ((name, read_photo(path)) for name, paths in poses_within(data, 15).items() for path in paths[:ENROLLED])
    model = Model.fit(paper.population, *enrolled(first, data))
    placed, nearest = {}, {}
    for path in sorted((data / "faces/poses").glob("*/*")):
        picture = read_photo(path)
        face, truth = largest(paper.finder.find(picture)), largest(reference.find(picture))
        placed[path] = bool(face and truth and is_on(face, truth))
        if path.name.startswith("2"):
            match = model.match(paper.descriptor.describe(picture, face)) if face else None
            nearest[path] = bool(match and match.nearest == path.parent.name)
    rows = {f"Pan {pan}°": [(0, pan), (0, -pan)] for pan in (0, 15, 30, 45)}
    rows |= {f"Tilt {tilt:+}°": [(tilt, 0)] for tilt in (15, -15, 30, -30)}
    for limit in (15, 30):
        steps = range(-limit, limit + 1, 15)
        rows[f"All within {limit}°"] = [(tilt, pan) for tilt in steps for pan in steps]
    for title, angles in rows.items():
        shares = [share(each[path] for path in each if angles_of(path) in angles) for each in (placed, nearest)]
        print("{}: found {}, nearest right {}".format(title, *shares))


def cut_out(photo: Image, head: Box) -> Image:
    """A mask of the sitter, by GrabCut at quarter size, given only where the head is."""
    small, head = cv2.resize(photo, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA), head.scaled(0.25)
    shoulders = Box(head.x - head.width, head.y + 1.1 * head.height, 3 * head.width, len(small))
    labels = np.full(small.shape[:2], cv2.GC_BGD, np.uint8)
    labels[head.grown(1.7).slices] = labels[shoulders.slices] = cv2.GC_PR_BGD
    labels[head.grown(1.15).slices] = labels[shoulders.grown(0.7).slices] = cv2.GC_PR_FGD
    oval = (head.centre.real, head.centre.imag), (0.9 * head.width, head.height), 0
    cv2.ellipse(labels, oval, (cv2.GC_FGD,), cv2.FILLED)
    cv2.setRNGSeed(0)
    cv2.grabCut(small, labels, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 1, cv2.GC_INIT_WITH_MASK)
    is_sitter = np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)).astype(np.uint8) * 255
    return cv2.resize(is_sitter, photo.shape[1::-1]) > 127


def visits(stage: Stage, data: Path) -> Iterator[tuple[str, int, Image]]:
    """Each photo of gt, with its sitter moved in front of the stage's bookcase."""
    for person, photos in common.photos_of(data / "faces/gt").items():
        for number, photo in enumerate(map(common.decoded, photos)):
            if face := largest(stage.reference.find(Picture.of(photo))):
                yield person, number, np.where(cut_out(photo, face.box)[..., None], photo, stage.room)


def as_frame(image: Image, random: np.random.Generator) -> Frame:
    return Frame(to_jpeg(cv2.add(image, random.integers(0, 5, image.shape, np.uint8)), 80))


def table_1(stage: Stage, data: Path) -> None:
    """Frames go through the tracker: the empty room, and then one photo for a few frames, each with its own noise."""
    scenes, random = list(visits(stage, data)), np.random.default_rng(0)
    vectors, people = enrolled(((name, Picture.of(image)) for name, n, image in scenes if n < ENROLLED), data)
    models: dict[str, Model | PlainModel] = {}
    for title, name in (("PCA", "eigenfaces"), ("LDA", "fisherfaces")):
        population = methods.load(name).population
        models[f"{title} as published"] = PlainModel.fit(vectors, people, discriminant=population.discriminant)
        models[f"{title} as the site runs"] = Model.fit(population, vectors, people)
    empty = [as_frame(stage.room, random) for _ in range(EMPTY_FRAMES)]
    probes: list[tuple[str, Array | None]] = []
    for person, _, image in (scene for scene in scenes if scene[1] >= ENROLLED):
        tracker = Tracker(stage.paper)
        frames = empty + [as_frame(image, random) for _ in range(FRAMES_PER_PHOTO)]
        seen = [(frame, track.face) for frame in frames for track in tracker.step(frame)]
        probes.append((person, stage.paper.descriptor.describe(*seen[0]) if seen else None))
    print("Table 1, segmented:", share(vector is not None for _, vector in probes))
    for title, model in models.items():
        matches = [(person, None if vector is None else model.match(vector)) for person, vector in probes]
        of_all = share(bool(match and match.nearest == person) for person, match in matches)
        of_segmented = share(match.nearest == person for person, match in matches if match)
        print(f"  {title}: {of_all} visits, {of_segmented} segmented")


def recognition_in_stills(data: Path) -> None:
    with common.scratch_site(data) as site:
        for title, words in RECOGNITION.items():
            folder, *flags = words.split()
            print(title, site.run("evaluate", data / "faces" / folder, *flags), sep="\n", flush=True)


def main() -> None:
    parts: dict[str, Callable[[], object]] = {
        "wall": lambda: plain_wall_and_webcams(data),
        "angles": lambda: known_angles(data),
        "table": lambda: table_1(stage, data),
        "segmenter": lambda: segmenter(stage, data),
        "haar": lambda: against_haar(stage, data),
        "stills": lambda: recognition_in_stills(data),
    }
    parser = common.command_line(__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    data, stage = options.data, Stage(options.data)
    for part in options.only:
        parts[part]()


if __name__ == "__main__":
    main()
