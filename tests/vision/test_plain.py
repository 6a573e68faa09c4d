"""Our own PCA and LDA against scikit-learn's, and the parts of `evaluate` that are built on it."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from recognition.arrays import unit
from recognition.evaluation import Evaluation, Sample, Trial
from recognition.matching import projection
from recognition.matching.model import Match
from recognition.matching.scatter import Scatter
from recognition.plain import PlainModel

PEOPLE, PHOTOS, SIZE = 30, 40, 8
LABELS = np.repeat(np.arange(PEOPLE), PHOTOS)


@pytest.fixture
def vectors():
    """People differ along other directions than one person's photos do, so PCA and LDA disagree."""
    random = np.random.default_rng(0)
    between, within = random.normal(size=(2, SIZE, SIZE)) * 0.7 ** np.arange(SIZE)[:, None]
    return (random.normal(size=(PEOPLE, SIZE)) @ between)[LABELS] + random.normal(size=(len(LABELS), SIZE)) @ within


def cosines(ours, theirs):
    """Between columns of the same rank. An axis has no sign."""
    return np.abs((unit(ours.T) * unit(theirs.T)).sum(axis=1))


def test_our_pca_has_the_axes_of_scikit_learn(vectors):
    ours = projection.pca(Scatter.of(vectors, LABELS))
    assert cosines(ours, PCA().fit(vectors).components_.T) == pytest.approx(1, abs=1e-3)


def test_our_lda_without_its_ridge_has_the_axes_of_scikit_learn(vectors, monkeypatch):
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(vectors, LABELS).scalings_
    assert cosines(projection.pca(Scatter.of(vectors, LABELS)), theirs).min() < 0.5
    monkeypatch.setattr(projection, "RIDGE", 0)
    assert cosines(projection.lda(Scatter.of(vectors, LABELS)), theirs) == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("discriminant", [False, True])
@pytest.mark.parametrize("labels", ["a", "aa", "ab", "abb", "aabbcc"])
def test_a_plain_model_of_the_smallest_galleries_knows_its_own_photos(labels, discriminant):
    noise = np.random.default_rng(0).normal(0, 0.01, (len(labels), SIZE))
    photos = np.eye(SIZE)[["abc".index(label) for label in labels]] + noise
    model = PlainModel.fit(photos, list(labels), discriminant=discriminant)
    assert "".join(model.match(photo).nearest for photo in photos) == labels


def test_a_plain_model_of_nobody_matches_nobody():
    assert PlainModel.fit(np.zeros(0), [], discriminant=True).match(np.ones(SIZE)) is None


def test_the_trade_off_counts_missed_and_mistaken_faces_against_the_method():
    def trial(person, nearest=None, score=0.0):
        sample = Sample(person, Path(), False, None, None, False, b"")
        return Trial(sample, person == "stranger", nearest and Match(nearest, score, 1), False)

    members = [trial("a", "a", 0.9), trial("a", "a", 0.5), trial("a", "b", 0.8), trial("a")]
    strangers = [trial("stranger", "a", 0.7), trial("stranger")]
    curve = Evaluation([], members + strangers, {}, {}).trade_off
    assert np.column_stack(curve).tolist() == [[0, 0], [0, 25], [50, 25], [50, 50]]
    assert np.size(Evaluation([], members, {}, {}).trade_off) == 0


def test_the_site_starts_without_scikit_learn():
    code = "import sys, faceweb.asgi, faceweb.urls, faceweb.recognisers.tasks; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
