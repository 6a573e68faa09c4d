"""The papers' finders before a plain wall: their gate, and their skin model under a colour cast."""

import cv2
import numpy as np
import pytest
import skimage.data

from recognition import methods
from recognition.evaluation import evaluate
from recognition.picture import Picture
from tests import faces

PAPERS = ["fisherfaces", "wavelet-svd"]
CASTS = {"blue": (1.2, 1, 0.8), "green": (0.9, 1.1, 0.8), "yellow": (0.7, 1, 1.15)}


def before_a_wall(gains):
    head = cv2.ellipse(np.zeros((480, 640), np.uint8), (315, 232), (54, 76), 0, 0, 360, (1,), -1)
    image = np.where(head[..., None], faces.scene(faces.astronaut()), np.uint8(200))
    return Picture.of(cv2.transform(image, np.diag(gains)))


def places(found):
    return [round(face.box.centre.real, -2) for face in found]


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.parametrize("cast", CASTS)
def test_a_face_is_found_under_a_colour_cast_and_a_camera_then_keeps_it(name, cast):
    finder, picture = methods.load(name).finder, before_a_wall(CASTS[cast])
    assert places(finder.find(picture)) == [300]
    watcher = finder.watch()
    watcher.see(picture)
    assert [places(watcher.see(picture)) for _ in range(3)] == [[300]] * 3


@pytest.mark.parametrize("name", PAPERS)
def test_skin_coloured_clutter_gets_no_box(name):
    finder = methods.load(name).finder
    for sample in ("brick", "coffee", "coins", "gravel", "page", "rocket", "text"):
        image = cv2.resize(getattr(skimage.data, sample)(), (640, 480))
        warm = image[..., ::-1] if image.ndim == 3 else (image[..., None] * [0.65, 0.78, 1]).astype(np.uint8)
        assert finder.find(Picture.of(np.ascontiguousarray(warm))) == [], sample


@pytest.mark.parametrize("name", PAPERS)
@pytest.mark.slow
def test_people_within_15_degrees_are_found_and_told_apart_at_a_second_sitting(data, weights, name):
    rates = evaluate(methods.load(name), faces.poses_within(data, 15), methods.best_finder(weights)).rates
    assert rates["found"] >= 90
    assert rates["nearest"] >= 85
    assert rates["strangers"] <= 2
    assert rates["misnamed"] <= 0.5
