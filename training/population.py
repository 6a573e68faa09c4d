"""Fit each method's population: its scatter on most people, and the tail of strangers' scores on the rest.

The learned methods also get the averages of crowds, from FairFace.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from tqdm import tqdm

from recognition.arrays import Array, unit
from recognition.matching.population import Population
from recognition.matching.scatter import class_sums
from recognition.matching.threshold import Tail
from recognition.methods import METHODS, Method
from recognition.picture import Picture
from training import corpus, crowds, distort
from training.corpus import Sample

COMPONENTS = 200


def on_another_day(sample: Sample, random: Generator) -> Picture:
    """The same photo under another lamp and through another camera."""
    image, square = sample.picture.level(), sample.faces[0].square
    corners = np.array([[0, 0], [1, 0], [0, 1]], np.float32)
    placing = cv2.getAffineTransform(corners * 64, square.to_picture(corners).astype(np.float32))
    light = cv2.warpAffine(distort.shading(random, 64), placing, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    filmed = distort.through_a_camera(torch.from_numpy(image * np.sqrt(light)[..., None] / 255).permute(2, 0, 1)[None])
    return Picture.of((filmed[0].permute(1, 2, 0) * 255).byte().contiguous().numpy())


def describe(method: Method, weights: Path | None, samples: list[Sample]) -> tuple[Array, Array]:
    """Vectors and labels, through the method's own finder, so that its errors count as variation too."""
    finder, descriptor = method.finder(weights), method.descriptor(weights)
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    people = [sample.person for sample in samples]
    vectors, labels = [], []
    for sample in tqdm(samples, desc=method.name, mininterval=30):
        picture = Picture.of(sample.picture.level())
        if face := finder.locate(picture, sample.faces[0].box):
            repeated = people.count(sample.person) > 1 and not sample.held_out
            for view in (picture, on_another_day(sample, random)) if repeated else (picture,):
                vectors.append(descriptor.describe(view, face))
                labels.append(sample.person)
    return np.array(vectors), np.array(labels)


def tail_of(population: Population, vectors: Array, labels: Array) -> Tail:
    """Score each photo against the mean of everyone who has several, leaving it out of its own."""
    _, classes, counts = np.unique(labels, return_inverse=True, return_counts=True)
    projection = population.projection()
    projected, scorer = projection(vectors), population.crowds(projection)
    sums = class_sums(projected, classes)
    strangers = scorer.table(projected, unit(sums))[(classes[:, None] != np.arange(len(counts))) & (counts > 1)]
    return Tail.of(strangers, scorer.scores(projected, unit(sums[classes] - projected))[counts[classes] > 1])


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("methods", nargs="+", choices=METHODS)
    parser.add_argument("--weights", type=Path, help="the folder of sface's weights")
    parser.add_argument("--data", type=Path, help="the folder of research data, for FairFace")
    options = parser.parse_args()
    if not options.data and not all(METHODS[name].from_paper for name in options.methods):
        parser.error("sface and builtin need --data")
    samples = corpus.load()
    held_out = list({sample.person for sample in samples if sample.held_out})
    for method in (METHODS[name] for name in options.methods):
        vectors, labels = describe(method, options.weights, samples)
        new = np.isin(labels, held_out)
        population = Population.of(
            vectors[~new], labels[~new], components=COMPONENTS, discriminant=method.discriminant, tail=Tail()
        )
        if not method.from_paper:
            crowding = crowds.fit(method, options.weights, options.data, population.projection(), vectors[~new])
            population = replace(population, crowding=crowding)
        population = replace(population, tail=tail_of(population, vectors[new], labels[new]))
        population.save(method.population_file)
        print(f"{method.name}: {len(vectors)} vectors, {population.tail}")


if __name__ == "__main__":
    main()
