import numpy as np
import pytest

from recognition.matching.health import examine
from recognition.matching.model import Model
from recognition.matching.threshold import Strictness
from recognition.methods import METHODS


def invented(population, people, photos, seed=0, crowd=0.0):
    """Vectors drawn from the population's own scatter. `crowd` adds what one camera and one room have in common."""
    random, scatter = np.random.default_rng(seed), population.scatter

    def draw(covariance, count, generator=random):
        return generator.multivariate_normal(np.zeros(len(covariance)), covariance, count, check_valid="ignore")

    shared = crowd * draw(scatter.between, 1, np.random.default_rng(99))
    vectors = np.repeat(draw(scatter.between, people) + shared, photos, axis=0) + draw(scatter.within, people * photos)
    return vectors @ population.basis.T + population.mean, [str(n // photos) for n in range(people * photos)]


def share_named(model, vectors):
    return np.mean([model.accepts(model.match(vector)) for vector in vectors])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("people", "photos"), [(1, 1), (3, 9), (50, 5), (10_000, 1)])
def test_strangers_stay_unknown_at_every_size(method, people, photos):
    population = METHODS[method].population
    model = Model.fit(population, *invented(population, people, photos))
    assert share_named(model, invented(population, 1000, 1, seed=1)[0]) <= 0.01


POPULATION = METHODS["builtin"].population


def test_the_threshold_rises_with_size_strictness_and_a_crowd_that_looks_alike():
    def threshold(people, strictness=Strictness.STANDARD, crowd=0.0):
        return Model.fit(POPULATION, *invented(POPULATION, people, 3, crowd=crowd), strictness).thresholds.photo

    assert threshold(40) < threshold(2000)
    assert threshold(40) < threshold(40, Strictness.STRICT) < threshold(40, Strictness.STRICTEST)
    assert threshold(10) < threshold(10, crowd=2)


def test_a_person_enrolled_twice_is_reported_and_costs_the_others_nothing():
    vectors, labels = invented(POPULATION, 12, 8)
    doubled = ["twin" if index < 4 else label for index, label in enumerate(labels)]
    model = Model.fit(POPULATION, vectors, doubled)
    assert model.thresholds.photo == pytest.approx(Model.fit(POPULATION, vectors, labels).thresholds.photo, abs=0.02)
    assert examine(model, vectors, doubled).duplicates == [("0", "twin")]


def test_a_photo_under_the_wrong_name_is_reported():
    vectors, labels = invented(POPULATION, 12, 8)
    labels[0] = "5"
    assert examine(Model.fit(POPULATION, vectors, labels), vectors, labels).misfits == [(0, "0")]
