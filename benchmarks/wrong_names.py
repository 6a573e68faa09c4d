"""Wrong names where faces look alike: by group, behind masks, and in very small galleries.

python -m benchmarks.wrong_names DATA
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import common
from recognition import methods
from recognition.arrays import Array
from recognition.images import people_in, read_photo
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.quality import flaw_of
from training import fairface
from training.masks import Mask

DRAWS = 25  # galleries for each figure
MINORITY, MAJORITY = 10, 30
CHILDREN = ("0-2", "3-9")
AGES = {"0-2": "0-2", "3-9": "3-9", "10-19": "10-19", "60-69": "60+", "70+": "60+"}  # the rest are 20-59
FOLDS = 5
REPEATS = ("0384", "0422")  # By eye and to both methods, these photos show the person of 0136 again.


@dataclass(frozen=True)
class Shot:
    """A face that was found, and is good enough to be named."""

    person: str
    number: int  # among its person's photos
    vector: Array


def middle_face(pipeline: Pipeline, picture: Picture) -> Array | None:
    faces = [face for face in pipeline.finder.find(picture) if face.box.overlap(picture.box.grown(0.1)) > 0.5]
    return pipeline.descriptor.describe(picture, faces[0]) if faces and not flaw_of(picture, faces[0]) else None


def shots_of(pipeline: Pipeline, folder: Path, *, masked: bool = False) -> list[Shot]:
    """Masks are the same for everyone, as when they come from one box. That is the harder case."""
    shots = []
    for person, paths in people_in(folder).items():
        for number, picture in enumerate(map(read_photo, paths)):
            face = max(pipeline.finder.find(picture), key=lambda face: face.box.width, default=None)
            if face and masked:
                picture = Mask().on(picture, face)
                face = pipeline.finder.locate(picture, face.box)
            if face and not flaw_of(picture, face):
                shots.append(Shot(person, number, pipeline.descriptor.describe(picture, face)))
    return shots


def names(pipeline: Pipeline, enrolled: Sequence[Shot], probes: Sequence[Shot]) -> list[str | None]:
    model = Model.fit(pipeline.population, np.array([s.vector for s in enrolled]), [s.person for s in enrolled])
    matches = (model.match(shot.vector) for shot in probes)
    return [match.nearest if match and model.accepts(match) else None for match in matches]


def percent(outcomes: Sequence[bool]) -> str:
    return f"{100 * np.mean(outcomes):.1f}" if outcomes else "-"


def by_group(pipeline: Pipeline, data: Path) -> Iterator[str]:
    """Half of a group, or ten at most, is enrolled: among thirty other adults, and alone. The rest are strangers."""
    groups, repeats, adults = defaultdict(list), defaultdict(list), []
    for photo in fairface.left_out_half(data):
        if (vector := middle_face(pipeline, read_photo(photo.path))) is not None:
            shot = Shot(photo.person, 0, vector)
            if photo.person in REPEATS:
                repeats[f"{photo.race}, {photo.gender}"].append(shot)
                continue
            groups[f"Age {AGES.get(photo.age, '20-59')}"].append(shot)
            if photo.age not in CHILDREN:
                groups[f"{photo.race}, {photo.gender}"].append(shot)
                adults.append(shot)
    groups.update({f"{name}, with the repeats": groups[name] + shots for name, shots in repeats.items()})
    yield "Group | People | Strangers named, as a minority | Alone"
    for name, group in sorted(groups.items()):
        random, own = np.random.default_rng(0), {shot.person for shot in group}
        rest, count = [shot for shot in adults if shot.person not in own], min(MINORITY, len(group) // 2)
        as_minority, alone = [], []
        for _ in range(DRAWS):
            dealt = [group[index] for index in random.permutation(len(group))]
            majority = [rest[index] for index in random.permutation(len(rest))[:MAJORITY]]
            as_minority += [bool(given) for given in names(pipeline, dealt[:count] + majority, dealt[count:])]
            alone += [bool(given) for given in names(pipeline, dealt[:count], dealt[count:])]
        yield f"{name} | {len(group)} | {percent(as_minority)} | {percent(alone)}"


def rates(pipeline: Pipeline, galleries: list[list[Shot]], shots: list[Shot], first: int) -> str:
    """Members are tried on all but their `first` photos, and strangers on all."""
    named, misnamed, strangers = [], [], []
    for enrolled in galleries:
        members = {shot.person for shot in enrolled}
        probes = [shot for shot in shots if shot.person not in members or shot.number >= first]
        for shot, given in zip(probes, names(pipeline, enrolled, probes), strict=True):
            if shot.person in members:
                named.append(given == shot.person)
                misnamed.append(given not in (shot.person, None))
            else:
                strangers.append(given is not None)
    return f"{percent(named)} | {sum(misnamed)} of {len(misnamed)} | {sum(strangers)} of {len(strangers)}"


def behind_masks(pipeline: Pipeline, bare: list[Shot], masked: list[Shot], first: int) -> Iterator[str]:
    """Every face to be named wears a mask. Each fifth of the people in turn plays the strangers."""
    people = sorted({shot.person for shot in bare})
    enrolments = {
        "none": bare,
        "all": masked,
        "half of each person's": [s for s in bare if s.number % 2] + [s for s in masked if not s.number % 2],
        "those of a quarter of the people": [s for s in bare if s.person not in people[::4]]
        + [s for s in masked if s.person in people[::4]],
    }
    for name, shots in enrolments.items():
        galleries = [[s for s in shots if s.number < first and s.person not in people[n::FOLDS]] for n in range(FOLDS)]
        yield f"{name} | {rates(pipeline, galleries, masked, first)}"


def in_small_galleries(pipeline: Pipeline, shots: list[Shot], first: int) -> Iterator[str]:
    """The strangers are everyone else who sat before that camera."""
    people, random = sorted({shot.person for shot in shots}), np.random.default_rng(0)
    for size in (1, 2, 3):
        draws = [set(random.choice(people, size, replace=False)) for _ in range(DRAWS)]
        galleries = [[shot for shot in shots if shot.number < first and shot.person in draw] for draw in draws]
        yield f"{size} | {rates(pipeline, galleries, shots, first)}"


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--methods", nargs="*", default=common.LEARNED)
    options = parser.parse_args()
    for method in options.methods:
        pipeline = methods.load(method, options.data / "weights")
        print(method, *by_group(pipeline, options.data), sep="\n", flush=True)
        for name, first in common.ENROLLED.items():
            bare, masked = (shots_of(pipeline, options.data / "faces" / name, masked=each) for each in (False, True))
            print(f"\n{method} on {name}, found behind a mask: {len(masked)} of {len(bare)}")
            print("Masked photos enrolled | Named | Misnamed | Strangers named")
            print(*behind_masks(pipeline, bare, masked, first), sep="\n")
            print("Members | Named | Misnamed | Strangers named")
            print(*in_small_galleries(pipeline, bare, first), sep="\n", flush=True)


if __name__ == "__main__":
    main()
