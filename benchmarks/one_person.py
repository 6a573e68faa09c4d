"""How well enrolment notices two faces under one name, and one face under two.

python -m benchmarks.one_person DATA
"""

from itertools import permutations
from pathlib import Path

import numpy as np

from benchmarks import common
from recognition import images, methods
from recognition.arrays import Array, unit
from recognition.matching.identity import DOUBLE_CHANCE, MIN_SAME_FACE, Limit, group_by_face, odd_ones
from recognition.portraits import portrait_of

SETS = ("lfw", "gt", "imm", "webcam")  # The limits were chosen on the first.
MAX_PEOPLE = 700
MAX_PAIRS = 2500
ENROLLED = 5


def faces_in(folder: Path, method: str, weights: Path | None) -> list[Array]:
    """The projected vectors of each person who has two usable photos."""
    pipeline, finder = methods.load(method, weights), methods.best_finder(weights)
    projection, people = pipeline.population.projection(), []
    for paths in [each for each in images.people_in(folder).values() if len(each) > 1][:MAX_PEOPLE]:
        vectors = []
        for path in paths:
            try:
                with path.open("rb") as file:
                    portrait = portrait_of(images.read_photo(file), finder)
            except images.UnusableImageError:
                continue
            if (vector := pipeline.describe_known(portrait.picture, portrait.box)) is not None:
                vectors.append(vector)
        if len(vectors) > 1:
            people.append(projection(np.array(vectors)))
    return people


def measure(people: list[Array], method: str) -> str:
    population = methods.METHODS[method].population
    crowds = population.crowds(population.projection())
    limit = Limit(MIN_SAME_FACE[method], crowds.lenient)
    double = Limit(population.tail.exceeded(DOUBLE_CHANCE), crowds)
    split = sum(len(group_by_face(faces, limit)) > 1 for faces in people)
    pairs = list(permutations([list(faces[:ENROLLED]) for faces in people], 2))
    pairs = pairs[:: len(pairs) // MAX_PAIRS + 1]
    one, several = (np.mean([bool(odd_ones(own, other[:count], limit)) for own, other in pairs]) for count in (1, 5))
    means = np.array([unit(faces.mean(axis=0)) for faces in people])
    confused = int((np.triu(crowds.table(means, means), 1) >= double.score).sum())
    halves = [[unit(half.mean(axis=0)) for half in np.array_split(faces, 2)] for faces in people]
    found = np.mean([bool(double.reached_by(first[None], second)) for first, second in halves])
    return f"{len(people)} | {split} | {one:.0%} | {several:.0%} | {confused} | {found:.0%}"


def main() -> None:
    data = common.command_line(__doc__).parse_args().data
    print("Set | Method | People | False alarms | One stray caught | Five caught | False doubles | Doubles caught")
    for name in SETS:
        for method, weights in (("sface", data / "weights"), ("builtin", None)):
            print(f"{name} | {method} | {measure(faces_in(data / 'faces' / name, method, weights), method)}")


if __name__ == "__main__":
    main()
