"""Measuring a method on a folder of people, through the code that the product runs.

People are dealt into five folds. Each fold in turn plays the strangers, while everyone else is
enrolled from their first photos and tested on the rest.

scikit-learn takes a second to import, so only code that measures imports this module.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_curve
from sklearn.model_selection import PredefinedSplit

from recognition.arrays import Array
from recognition.descriptors import pixels
from recognition.faces import STANDARD_LANDMARKS, Box, Face, Square
from recognition.finders import Watcher
from recognition.finders.scanning import ScanningFinder
from recognition.images import UnusableImageError, read_photo
from recognition.matching.model import Match, Model
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.plain import PlainModel
from recognition.portraits import portrait_of, thumbnail
from recognition.quality import flaw_of
from recognition.trace import Stopwatch, Trace

FOLDS = 5


class WholePicture:
    """A finder for sets that are already cropped to the head."""

    def find(self, picture: Picture, trace: Trace | None = None) -> list[Face]:
        square = Square(picture.box.centre, max(picture.width, picture.height) / pixels.EXTENT)
        return [Face(picture.box, square.part(1, -pixels.DROP * 1j).to_picture(STANDARD_LANDMARKS))]

    def locate(self, picture: Picture, known: Box) -> Face | None:
        return self.find(picture)[0]

    def watch(self) -> Watcher:
        raise NotImplementedError("Cameras do not deliver cropped heads.")


@dataclass(frozen=True)
class Sample:
    person: str
    path: Path
    first: bool  # one of the photos that its person is enrolled from
    enrolled: Array | None  # its vector as an enrolment photo
    probe: Array | None  # the vector of its largest face
    flawed: bool
    thumbnail: bytes


@dataclass(frozen=True)
class Trial:
    sample: Sample
    stranger: bool
    match: Match | None
    named: bool

    @property
    def right(self) -> bool:
        return self.match is not None and self.match.nearest == self.sample.person


@dataclass(frozen=True)
class Evaluation:
    samples: list[Sample]
    trials: list[Trial]
    milliseconds: dict[str, float]  # for one photo, by stage
    unreadable: dict[Path, str]

    @property
    def rates(self) -> dict[str, float | None]:
        """In per cent; None where no photo could test it."""
        members = [trial for trial in self.trials if not trial.stranger]
        outcomes = {
            "found": [trial.sample.probe is not None for trial in self.trials],
            "nearest": [trial.right for trial in members],
            "named": [trial.named and trial.right for trial in members],
            "misnamed": [trial.named and not trial.right for trial in members],
            "strangers": [trial.named for trial in self.trials if trial.stranger],
        }
        return {name: 100 * sum(each) / len(each) if each else None for name, each in outcomes.items()}

    @property
    def trade_off(self) -> tuple[Array, Array]:
        """Strangers named and members rightly named, in per cent, as one threshold on the score falls."""
        scored = [(t.right, t.match.score) for t in self.trials if t.match and (t.right or t.stranger)]
        right, strangers = sum(is_right for is_right, _ in scored), sum(trial.stranger for trial in self.trials)
        if not 0 < right < len(scored):
            return np.zeros(0), np.zeros(0)
        false_rate, true_rate, _ = roc_curve(*zip(*scored, strict=True))
        # A face that was missed, or is nearest to the wrong member, is named rightly at no threshold.
        members = len(self.trials) - strangers
        return 100 * false_rate * (len(scored) - right) / strangers, 100 * true_rate * right / members


def evaluate(
    pipeline: Pipeline,
    people: dict[str, list[Path]],
    cropper: ScanningFinder | None,
    *,
    enrol: int = 9,
    plain: bool = False,
    folds: int = FOLDS,
    max_people: int | None = None,
    progress: Callable[[list[tuple[str, int, Path]]], Iterable[tuple[str, int, Path]]] = iter,
) -> Evaluation:
    """`cropper` cuts portraits as enrolment does. With `plain`, everyone is enrolled, and PCA and LDA are
    fitted on their photos alone, as the papers do."""
    stopwatch, samples, unreadable = Stopwatch(), [], {}
    photos = [(person, index, path) for person, paths in people.items() for index, path in enumerate(paths)]
    for person, index, path in progress(photos):
        photos_to_enrol = max(min(enrol, len(people[person]) - 1), 1)  # One is left to test, if there are two.
        try:
            samples.append(_sample(pipeline, cropper, person, path, index < photos_to_enrol, stopwatch))
        except UnusableImageError as error:
            unreadable[path] = str(error)
    trials: list[Trial] = []
    for strangers in [set()] if plain else islice(_strangers_by_fold(list(people), max_people), folds):
        model = _fit(pipeline, [sample for sample in samples if sample.person not in strangers], plain=plain)
        trials += _trials(model, samples, strangers, stopwatch)
    return Evaluation(samples, trials, _milliseconds(stopwatch, samples, trials), unreadable)


def _fit(pipeline: Pipeline, members: list[Sample], *, plain: bool) -> Model | PlainModel:
    enrolled = [sample for sample in members if sample.enrolled is not None]
    vectors, labels = np.array([sample.enrolled for sample in enrolled]), [sample.person for sample in enrolled]
    if plain:
        return PlainModel.fit(vectors, labels, discriminant=pipeline.population.discriminant)
    return Model.fit(pipeline.population, vectors, labels)


def _trials(
    model: Model | PlainModel, samples: list[Sample], strangers: set[str], stopwatch: Stopwatch
) -> Iterator[Trial]:
    """Strangers are tried on all their photos, and members on those that were not enrolled."""
    for sample in samples:
        is_stranger = sample.person in strangers
        if is_stranger or not sample.first:
            with stopwatch.timing("match"):
                match = None if sample.probe is None else model.match(sample.probe)
            named = match is not None and model.accepts(match) and not sample.flawed
            yield Trial(sample, is_stranger, match, named)


def _milliseconds(stopwatch: Stopwatch, samples: list[Sample], trials: list[Trial]) -> dict[str, float]:
    runs = {"match": len(trials), "describe": sum(sample.probe is not None for sample in samples)}
    return {stage: 1000 * total / max(runs.get(stage, len(samples)), 1) for stage, total in stopwatch.seconds.items()}


def _strangers_by_fold(names: list[str], max_people: int | None) -> Iterator[set[str]]:
    """With a limit on members, each fold takes them from another part of the list."""
    # With fewer people than folds, some folds have no strangers, so that even one person is tested as a member.
    dealt = PredefinedSplit(np.arange(max(len(names), FOLDS)) % FOLDS)
    for fold, (others, _) in enumerate(dealt.split()):
        start = fold * len(names) // FOLDS if max_people else 0
        members = [names[index] for index in others if start <= index < len(names)]
        yield set(names) - set(members[:max_people])


def _sample(
    pipeline: Pipeline, cropper: ScanningFinder | None, person: str, path: Path, first: bool, stopwatch: Stopwatch
) -> Sample:
    with stopwatch.timing("read"):
        picture = read_photo(path)
    with stopwatch.timing("find"):
        face = max(pipeline.finder.find(picture), key=lambda face: face.box.width, default=None)
    with stopwatch.timing("describe"):
        probe = None if face is None else pipeline.descriptor.describe(picture, face)
    flawed = bool(face and flaw_of(picture, face))
    sample = Sample(person, path, first, None, probe, flawed, thumbnail(picture, face.box if face else picture.box))
    if not first or cropper is None:
        return replace(sample, enrolled=probe if first else None)
    try:
        portrait = portrait_of(picture, cropper)
    except UnusableImageError:
        return sample
    return replace(sample, enrolled=pipeline.describe_known(portrait.picture, portrait.box))
