"""The contract that every method keeps."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import skimage.data

from recognition import methods
from recognition.evaluation import WholePicture, evaluate
from recognition.images import UnusableImageError
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.portraits import portrait_of
from recognition.quality import Flaw
from tests import faces

ASTRONAUT = faces.scene(faces.astronaut())


@pytest.fixture(params=methods.METHODS)
def pipeline(request):
    return methods.load(request.param, request.getfixturevalue("weights") if request.param == "sface" else None)


@pytest.fixture(params=["builtin", "sface"])
def learned(request):
    return methods.load(request.param, request.getfixturevalue("weights") if request.param == "sface" else None)


def knowing(pipeline, **people):
    portraits = [portrait_of(Picture.of(image), methods.best_finder()) for image in people.values()]
    vectors = [pipeline.describe_known(portrait.picture, portrait.box) for portrait in portraits]
    return Model.from_bytes(Model.fit(pipeline.population, np.array(vectors), list(people)).to_bytes())


def names(pipeline, model, image):
    return [verdict.person for verdict in pipeline.identify(Picture.of(image), model)]


def test_one_photo_of_one_person_is_enough_and_a_stranger_stays_unknown(pipeline):
    model = knowing(pipeline, Eileen=ASTRONAUT)
    assert names(pipeline, model, faces.scene(faces.astronaut(), shift=60)) == ["Eileen"]
    assert names(pipeline, model, faces.scene(faces.hopper())) == [None]


def test_an_empty_gallery_names_nobody(pipeline):
    assert names(pipeline, Model.fit(pipeline.population, np.zeros(0), []), ASTRONAUT) == [None]


@pytest.mark.parametrize("shape", [(480, 640), (16, 16), (16, 1900), (1900, 16)])
def test_a_blank_picture_of_any_shape_has_no_face(pipeline, shape):
    blank = Picture.of(np.full((*shape, 3), (120, 150, 200), np.uint8))
    watcher = pipeline.finder.watch()
    assert pipeline.finder.find(blank) == []
    assert [watcher.see(blank) for _ in range(5)] == [[]] * 5


def test_one_person_is_never_given_to_two_faces(learned):
    model = knowing(learned, Ada=faces.scene(faces.head(1)))
    assert sorted(names(learned, model, faces.scene(faces.head(1), faces.head(1))), key=str) == ["Ada", None]


def test_someone_enrolled_twice_is_not_named_either_way(learned):
    model = knowing(learned, Ada=ASTRONAUT, Twin=faces.scene(faces.astronaut(), shift=9))
    assert names(learned, model, ASTRONAUT) == [None]


@pytest.mark.parametrize("degrees", [-30, 30])
@pytest.mark.parametrize("scale", [0.52, 1, 1.5])
def test_small_large_tilted_dark_and_grey_faces_are_named(learned, degrees, scale):
    moved = cv2.warpAffine(ASTRONAUT, cv2.getRotationMatrix2D((315, 235), degrees, scale), (640, 480))
    dim = cv2.cvtColor(moved, cv2.COLOR_BGR2GRAY) // 3
    assert names(learned, knowing(learned, Eileen=ASTRONAUT), dim) == ["Eileen"]


def test_a_blurred_face_is_neither_named_nor_enrolled(learned):
    blurred = Picture.of(cv2.GaussianBlur(ASTRONAUT, (0, 0), 4.5))
    [verdict] = learned.identify(blurred, knowing(learned, Eileen=ASTRONAUT))
    assert (verdict.person, verdict.flaw) == (None, Flaw.BLURRED)
    with pytest.raises(UnusableImageError, match="blurred"):
        portrait_of(blurred, learned.finder)


@pytest.mark.parametrize("name", ["brick", "coffee", "coins", "grass", "page", "rocket", "text"])
def test_pictures_without_faces_get_no_box(learned, name):
    assert learned.finder.find(Picture.of(cv2.resize(getattr(skimage.data, name)(), (640, 480)))) == []


@pytest.fixture(scope="module")
def orl(tmp_path_factory):
    root = tmp_path_factory.mktemp("orl")
    people = {str(person): [root / f"{person}-{shot}.png" for shot in range(1, 11)] for person in range(1, 41)}
    for person, paths in people.items():
        for shot, path in enumerate(paths, 1):
            cv2.imwrite(str(path), faces.head(int(person), shot))
    return people


def test_builtin_names_orl_and_not_its_strangers(orl):
    rates = evaluate(methods.load("builtin"), orl, methods.best_finder(), enrol=5).rates
    assert rates["named"] >= 95
    assert rates["strangers"] <= 1
    assert rates["misnamed"] == 0


@pytest.mark.parametrize(("name", "least"), [("eigenfaces", 80), ("fisherfaces", 85), ("wavelet-svd", 93)])
def test_the_papers_recognise_cropped_heads_as_published(orl, name, least):
    pipeline = replace(methods.load(name), finder=WholePicture())
    assert evaluate(pipeline, orl, None, enrol=5, plain=True).rates["nearest"] >= least
