"""The head-turn challenge against real heads, real prints, warped photos and swapped photos."""

import itertools
from collections.abc import Iterable

import numpy as np

from benchmarks import common
from recognition import methods
from recognition.arrays import Image
from recognition.images import read_video
from recognition.liveness import Direction, HeadTurn
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.tracking import Tracker
from tests.faces import as_print

FRAMES_PER_SHOT = 6
FRONTAL, SMILING, ONE_SIDE, OTHER_SIDE = range(4)  # imm's shots


def knowing(pipeline: Pipeline, images: Iterable[Image]) -> Model:
    faces = [(picture, face) for picture in map(Picture.of, images) for face in pipeline.finder.find(picture)[:1]]
    vectors = [pipeline.descriptor.describe(picture, face) for picture, face in faces]
    return Model.fit(pipeline.population, np.array(vectors), ["them"] * len(vectors))


def shown(pipeline: Pipeline, model: Model, frames: Iterable[Image]) -> set[Direction]:
    """The challenges that these frames would pass, judged as a kiosk judges them."""
    tracker, turns = Tracker(pipeline, model), dict[int, HeadTurn]()
    for frame in map(Picture.of, frames):
        for track in tracker.step(frame, vigilant=turns):
            if track.person:
                turns.setdefault(track.id, HeadTurn()).add(frame, track.face)
    return {direction for turn in turns.values() for direction in turn.shown}


def held(*shots: Image) -> list[Image]:
    return [shot for shot in shots for _ in range(FRAMES_PER_SHOT)]


def main() -> None:
    data = common.command_line(__doc__).parse_args().data
    people = [list(map(common.decoded, photos)) for photos in common.photos_of(data / "faces/imm").values()]
    prints = [[picture.level() for picture in read_video(path)] for path in sorted((data / "videos/prints").iterdir())]
    angles = [(0.8 * np.sin(step / 5), 0.5 * np.sin(step / 8)) for step in range(50)]
    for method in common.LEARNED:
        pipeline = methods.load(method, data / "weights")
        one_way, both_ways, warped, swapped = 0, 0, 0, 0
        for shots, others in itertools.pairwise([*people, people[0]]):
            model, ahead = knowing(pipeline, [shots[FRONTAL], shots[SMILING], *shots[4:]]), shots[FRONTAL]
            one_way += sum(bool(shown(pipeline, model, held(ahead, shots[side]))) for side in (ONE_SIDE, OTHER_SIDE))
            there_and_back = held(ahead, shots[ONE_SIDE], ahead, shots[OTHER_SIDE], ahead, shots[ONE_SIDE])
            both_ways += len(shown(pipeline, model, there_and_back)) == 2
            warped += bool(shown(pipeline, model, held(ahead) + [as_print(ahead, *angle) for angle in angles]))
            swapped += bool(shown(pipeline, model, held(ahead, others[ONE_SIDE], ahead, others[OTHER_SIDE])))
        printed = sum(bool(shown(pipeline, knowing(pipeline, clip[::5]), clip + clip[::-1])) for clip in prints)
        count = len(people)
        print(f"{method}: one turn passes {one_way}/{2 * count}, both ways pass either challenge {both_ways}/{count}")
        print(f"  prints pass {printed}/{len(prints)}, warped photos {warped}/{count}, two people's {swapped}/{count}")


if __name__ == "__main__":
    main()
