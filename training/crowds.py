"""Find where faces crowd together, by clustering the fitting half of FairFace. Its labels are not used."""

from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

from recognition import methods
from recognition.arrays import Array
from recognition.images import read_photo
from recognition.matching.crowding import MaskPenalty
from recognition.matching.population import Crowding
from recognition.matching.projection import Projection
from recognition.matching.scatter import class_sums
from recognition.methods import Method
from training import fairface
from training.masks import Mask

BARE_CLUSTERS, MASKED_CLUSTERS = 24, 16
MASKS_PER_FACE = 4
MIN_PEOPLE = 4  # in a cluster, so that no average is one person's face
INVERSE_RIDGE = 3
# The weight of each kind of face in the regression. FairFace's bare faces count most, or it would learn to take
# whoever is rare in lfw for masked.
BARE_WEIGHT, MORE_BARE_WEIGHT, MASKED_WEIGHT = 4, 1, 1
# Chosen on masked faces from lfw. sface is less upset by a mask, and its vector shows one less clearly.
MASK_BASELINES = {"builtin": 0.5, "sface": 0.2}


def fit(method: Method, weights: Path | None, data: Path, projection: Projection, more_bare: Array) -> Crowding:
    """Cluster bare faces, and the same faces behind drawn masks. `more_bare` vectors help to tell the two apart."""
    bare, masked = _describe(method, weights, data)
    averages = np.vstack([_averages(projection, bare, BARE_CLUSTERS), _averages(projection, masked, MASKED_CLUSTERS)])
    return Crowding(averages, _mask_penalty(method, np.concatenate(bare), more_bare, np.concatenate(masked)))


def _mask_penalty(method: Method, bare: Array, more_bare: Array, masked: Array) -> MaskPenalty:
    counts = np.array([len(bare), len(more_bare), len(masked)])
    weights = np.array([BARE_WEIGHT, MORE_BARE_WEIGHT, MASKED_WEIGHT]) * len(masked) / counts
    regression = LogisticRegression(C=INVERSE_RIDGE, max_iter=1000).fit(
        np.vstack([bare, more_bare, masked]), np.repeat([False, False, True], counts), weights.repeat(counts)
    )
    return MaskPenalty(regression.coef_[0], float(regression.intercept_[0]), MASK_BASELINES[method.name])


def _describe(method: Method, weights: Path | None, data: Path) -> tuple[Array, Array]:
    """(people, views, D) vectors. A face that the method's finder misses is described where the best finder saw it."""
    pipeline, random = methods.load(method.name, weights), np.random.default_rng(0)
    described = []
    for photo in fairface.fitting_half(data):
        picture = read_photo(photo.path)
        faces = methods.best_finder(weights).find(picture)
        if face := next((face for face in faces if face.box.overlap(picture.box.grown(0.1)) > 0.5), None):
            views = [picture, *(Mask.drawn(random).on(picture, face) for _ in range(MASKS_PER_FACE))]
            described.append(
                [pipeline.descriptor.describe(v, pipeline.finder.locate(v, face.box) or face) for v in views]
            )
    vectors: Array = np.array(described)
    return vectors[:, :1], vectors[:, 1:]


def _averages(projection: Projection, views: Array, count: int) -> Array:
    vectors: Array = np.concatenate(views)
    people = np.arange(len(views)).repeat(views.shape[1])
    clusters = KMeans(count, n_init=20, random_state=0).fit_predict(projection(vectors))
    is_large = [len(set(people[clusters == cluster])) >= MIN_PEOPLE for cluster in range(count)]
    return np.asarray(class_sums(vectors, clusters) / np.bincount(clusters)[:, None], np.float32)[is_large]
