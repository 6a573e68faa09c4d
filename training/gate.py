"""Fit the gate that tells faces from clutter, on what the two papers' steps segment in drawn scenes."""

import cmath
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from recognition.arrays import Array
from recognition.faces import STANDARD_LANDMARKS, Face, Square
from recognition.finders import dynamic_template, gate, skin_mixture
from recognition.finders.average_face import settle
from recognition.network import ASSETS
from recognition.picture import Picture
from training import corpus, label, scenes
from training.corpus import Sample

MAX_TURN = 0.4  # eye distances
FAIRFACE_REPEATS = 4  # it is small, and holds the ages and origins that lfw lacks
LFW_PHOTOS = 3200
SEGMENTED_SHARE = 0.3  # of scenes go through the papers' steps, which take far longer than random squares
ON_THE_FACE, OFF_THE_FACE = 0.15, 0.33  # mean error of the landmarks, in eye distances; nothing between is learnt
ROUGH_SEGMENTS, ALIGNED_SEGMENTS = 12, 4
HIDDEN_UNITS, EPOCHS = 64, 12
FALSE_FRAMES = 0.005  # the share of frames without a face in which either finder may draw a box


def everyday_photos(data: Path, yunet: str) -> list[Sample]:
    samples = label.fairface_samples(data, yunet)
    return [each for each in samples if each.faces and each.faces[0].confidence > label.MIN_CONFIDENCE_OF_SUBJECT]


def segments(picture: Picture, random: Generator) -> list[gate.Segment]:
    """What both finders would show to the gate in one frame."""
    first, second = (
        each[random.integers(len(each))] for each in (dynamic_template.CORRECTIONS, skin_mixture.CORRECTIONS)
    )
    return [
        *dynamic_template.segment(picture, [first]),
        *skin_mixture.segment(picture, [second]),
    ]


def segmented(picture: Picture, random: Generator) -> list[Square]:
    """Some of those segments as they come, and a few aligned."""
    found = segments(picture, random)
    found = [found[index] for index in random.permutation(len(found))]
    return [each.square for each in found[:ROUGH_SEGMENTS]] + [
        each.aligned(picture) for each in found[-ALIGNED_SEGMENTS:]
    ]


def shaken(square: Square, spread: float, random: Generator) -> Square:
    shift, change = (complex(*pair) for pair in random.normal(0, spread, (2, 2)))
    return Square(square.centre + shift * square.side, square.side * cmath.exp(2 * change))


def anywhere(random: Generator) -> Square:
    centre = complex(*random.uniform(0.15, 0.85, 2)) * scenes.SIDE
    return Square(centre, cmath.rect(random.uniform(45, 200), random.normal(0, 0.2)))


def error(square: Square, face: Face) -> float:
    placed, truth = (each.to_picture(STANDARD_LANDMARKS) for each in (square, face.square))
    return float(np.linalg.norm(placed - truth, axis=1).mean() / np.linalg.norm(truth[0] - truth[1]))


def examples(sample: Sample, random: Generator) -> Iterator[tuple[Array, bool]]:
    """Features of one photo in a new scene, and whether each is a face. A badly placed face counts as no face."""
    behind = random.integers(3)
    picture, faces = scenes.with_sitter(
        sample, random, (scenes.wall, scenes.room)[behind](random) if behind < 2 else None
    )
    squares = [shaken(faces[0].square, spread, random) for spread in (0.015, 0.025, 0.025, 0.08, 0.12, 0.2, 0.3)]
    squares += [settle(picture, squares[1]), anywhere(random)]
    if random.random() < SEGMENTED_SHARE:
        squares += segmented(picture, random)
    for square in squares:
        errors = [error(square, face) for face in faces]
        if errors[0] < ON_THE_FACE or min(errors) > OFF_THE_FACE:
            yield gate.edge_histograms(picture, square), errors[0] < ON_THE_FACE
    if random.random() < SEGMENTED_SHARE:
        faceless = scenes.without_a_face(sample, random)
        yield from ((gate.edge_histograms(faceless, square), False) for square in segmented(faceless, random))


def mirrored(histograms: Array) -> Array:
    """(n, rows, columns, directions), as the mirror images would give them."""
    return histograms[:, :, ::-1][..., (gate.DIRECTIONS // 2 - np.arange(gate.DIRECTIONS)) % gate.DIRECTIONS]


def fit(samples: list[Sample], random: Generator) -> gate.Weights:
    drawn = (each for sample in tqdm(samples, mininterval=30) for each in examples(sample, random))
    histograms, is_face = map(np.array, zip(*drawn, strict=True))
    features = np.concatenate([histograms, mirrored(histograms)]).reshape(2 * len(histograms), -1)
    mean = features.mean(axis=0)
    features -= mean
    network = MLPClassifier([HIDDEN_UNITS], alpha=0.03, batch_size=256, random_state=np.random.RandomState(0))
    for _ in range(EPOCHS):
        network.partial_fit(features, np.tile(is_face, 2), classes=[False, True])
    hidden, output = network.coefs_
    return gate.Weights(hidden, network.intercepts_[0] - mean @ hidden, output[:, 0], threshold=0)


def threshold(weights: gate.Weights, samples: list[Sample], random: Generator) -> float:
    """The score that the likeliest segments reach in only a few frames without a face."""
    best = []
    for sample in samples:
        picture = scenes.without_a_face(sample, random)
        found = sorted(segments(picture, random), key=lambda each: -weights.score(picture, each.square))
        best.append(max((weights.score(picture, each.aligned(picture)) for each in found[:2]), default=-np.inf))
    return float(np.quantile(best, 1 - FALSE_FRAMES, method="higher"))


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("data", type=Path, help="the folder of research data, for fairface")
    parser.add_argument("yunet", help="YuNet's ONNX file")
    options, random = parser.parse_args(), np.random.default_rng(0)
    press = corpus.load()
    samples = [press[index] for index in random.permutation(len(press))[:LFW_PHOTOS]]
    samples += everyday_photos(options.data, options.yunet) * FAIRFACE_REPEATS
    weights = fit([each for each in samples if not each.held_out and abs(each.faces[0].turn) <= MAX_TURN], random)
    weights = replace(weights, threshold=threshold(weights, [each for each in samples if each.held_out], random))
    with np.load(ASSETS / "papers.npz") as saved:
        arrays = dict(saved) | {f"gate_{name}": value for name, value in vars(weights).items()}
    np.savez(ASSETS / "papers.npz", allow_pickle=False, **arrays)
    print(f"Threshold: {weights.threshold:.2f}")


if __name__ == "__main__":
    main()
