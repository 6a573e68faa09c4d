import numpy as np
import pytest

from recognition.matching.health import examine
from recognition.matching.identity import DOUBLE_CHANCE, MIN_SAME_FACE, Limit, odd_ones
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


def test_the_threshold_rises_with_size_and_strictness():
    def threshold(people, strictness=Strictness.STANDARD):
        return Model.fit(POPULATION, *invented(POPULATION, people, 3), strictness).thresholds.photo

    assert threshold(5) < threshold(40) < threshold(2000)
    assert threshold(40) < threshold(40, Strictness.STRICT) < threshold(40, Strictness.STRICTEST)


@pytest.mark.parametrize("method", ["sface", "builtin"])
@pytest.mark.parametrize("people", [2, 3, 10])
def test_strangers_from_the_same_room_stay_unknown_and_members_from_another_are_named(method, people):
    population = METHODS[method].population
    model = Model.fit(population, *invented(population, people, 9, crowd=1))
    assert share_named(model, invented(population, 1000, 1, seed=1, crowd=1)[0]) <= 0.005
    assert share_named(model, invented(population, people, 40)[0]) >= 0.6


def test_a_gallery_that_looks_alike_raises_the_threshold_of_plain_cosines():
    population = METHODS["fisherfaces"].population
    usual, alike = (Model.fit(population, *invented(population, 10, 3, crowd=crowd)) for crowd in (0, 2))
    assert usual.thresholds.photo < alike.thresholds.photo


def test_a_saved_model_and_a_model_of_one_member_give_the_same_scores():
    model = Model.fit(POPULATION, *invented(POPULATION, 5, 3, crowd=1))
    for vector in invented(POPULATION, 20, 1, seed=1, crowd=1)[0]:
        match = model.match(vector)
        assert match.score < model.means[int(match.nearest)] @ model.projection(vector)
        assert Model.from_bytes(model.to_bytes()).match(vector).score == pytest.approx(match.score, abs=1e-5)
        assert model.only(match.nearest).match(vector).score == match.score


def in_the_densest_crowd(people, photos):
    """Different people who have as much in common as small children do."""
    vectors, labels = invented(POPULATION, people, photos, seed=2)
    offsets = POPULATION.crowding.averages - POPULATION.mean
    return vectors + 1.6 * offsets[np.linalg.norm(offsets, axis=1).argmax()], labels


def test_people_of_one_crowd_are_not_taken_for_each_other_when_enrolled():
    vectors, labels = in_the_densest_crowd(10, 4)
    adults, adult_labels = invented(POPULATION, 30, 4)
    everyone, names = np.vstack([vectors, adults]), [f"child {label}" for label in labels] + adult_labels
    health = examine(Model.fit(POPULATION, everyone, names), everyone, names)
    assert (health.duplicates, health.misfits) == ([], [])

    projection = POPULATION.projection()
    crowds, faces = POPULATION.crowds(projection), projection(vectors).reshape(10, 4, -1)
    assert np.median(faces[0] @ faces[1:, 0].T) > MIN_SAME_FACE["builtin"]
    same_face = Limit(MIN_SAME_FACE["builtin"], crowds.lenient)
    assert not any(odd_ones(list(own[:3]), [own[3]], same_face) for own in faces)
    assert sum(bool(odd_ones(list(faces[0]), [other[0]], same_face)) for other in faces[1:]) >= 7
    means = projection(vectors.reshape(10, 4, -1).mean(axis=1))
    double = Limit(POPULATION.tail.exceeded(DOUBLE_CHANCE), crowds)
    assert [double.reached_by(means, mean) for mean in means] == [[row] for row in range(10)]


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
