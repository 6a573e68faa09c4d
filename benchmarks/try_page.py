"""How often /try/ calls the person it was taught "You", and how often a second person.

python -m benchmarks.try_page DATA [--sets webcam gt]

It learns someone's first six photos. It is then shown their next three, and one photo of each other person, each as a
few frames of a still camera. "Alone" is what the method says before the check of the papers' methods.
"""

from pathlib import Path

import numpy as np

from benchmarks import common
from faceweb.studio.demo import LESSON_PHOTOS, Demo
from recognition import images, methods
from recognition.picture import Picture
from recognition.portraits import Portrait, portrait_of
from recognition.tracking import LOOKS_TO_NAME

MAX_PEOPLE = 12
OWN_PHOTOS = 3
FRAMES = LOOKS_TO_NAME + 1


def people_in(folder: Path, weights: Path) -> list[tuple[list[Portrait], list[Picture]]]:
    """Each person's lesson, and the pictures to show afterwards."""
    people = []
    for photos in common.photos_of(folder, slice(MAX_PEOPLE)).values():
        pictures = [Picture.of(common.decoded(photo)) for photo in photos[: LESSON_PHOTOS + OWN_PHOTOS]]
        lesson = []
        for picture in pictures[:LESSON_PHOTOS]:
            try:
                lesson.append(portrait_of(picture, methods.best_finder(weights), is_upright=True))
            except images.UnusableImageError:
                continue
        people.append((lesson, pictures[LESSON_PHOTOS:]))
    return people


def is_called_you(demo: Demo, picture: Picture) -> tuple[bool, bool]:
    """In any frame: by the method alone, and on the page."""
    demo.tracker.watcher = demo.tracker.pipeline.finder.watch()  # Each photo has its own background.
    guesses = [guess for _ in range(FRAMES) for guess in demo.step(picture)]
    return any(guess.track.person for guess in guesses), any(guess.person for guess in guesses)


def measure(people: list[tuple[list[Portrait], list[Picture]]], method: str, weights: Path) -> str:
    own, others = [], []
    for lesson, pictures in people:
        demo = Demo(method, weights)
        demo.teach(lesson)
        own += [is_called_you(demo, picture) for picture in pictures]
        others += [is_called_you(demo, theirs[0]) for _, theirs in people if theirs is not pictures]
    return " | ".join(f"{count} of {len(trials)}" for trials in (others, own) for count in np.sum(trials, axis=0))


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--sets", nargs="+", default=["webcam", "gt"])
    options = parser.parse_args()
    weights = options.data / "weights"
    print("Set | Method | Second person, alone | Second person, on the page | Taught, alone | Taught, on the page")
    for name in options.sets:
        people = people_in(options.data / "faces" / name, weights)
        for method in methods.METHODS:
            print(f"{name} | {method} | {measure(people, method, weights)}", flush=True)


if __name__ == "__main__":
    main()
