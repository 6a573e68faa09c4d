"""Photos that are large, on their side or upside down, and faces that are hard to find."""

import cv2
import numpy as np
import pytest

from benchmarks.finding import central_face
from recognition import methods
from recognition.images import Frame, UnusableImageError, to_jpeg
from recognition.picture import Picture
from recognition.portraits import portrait_of, thumbnail
from tests import faces
from training import fairface

SCENE = faces.scene(faces.astronaut(), shift=-110)


@pytest.fixture(params=["builtin", "sface"])
def finder(request):
    return methods.load(request.param, request.getfixturevalue("weights") if request.param == "sface" else None).finder


def turned(image, quarter_turns):
    return np.ascontiguousarray(np.rot90(image, -quarter_turns))


def difference(jpeg, other):
    images = [
        cv2.resize(Frame(each).level(grey=True), (24, 24), interpolation=cv2.INTER_AREA) for each in (jpeg, other)
    ]
    return cv2.absdiff(*images).mean()


@pytest.mark.parametrize("quarter_turns", [1, 2, 3])
def test_a_turned_photo_gets_its_box_where_the_face_is_and_upright_crops(finder, quarter_turns):
    upright, picture = Picture.of(SCENE), Picture.of(turned(SCENE, quarter_turns))
    [expected], [face] = finder.find(upright), finder.find(picture)
    mask = np.zeros(SCENE.shape[:2], np.uint8)
    mask[expected.box.slices] = 1
    assert face.box.rounded() == pytest.approx(cv2.boundingRect(turned(mask, quarter_turns)), abs=3)
    assert difference(thumbnail(picture, face.box, face.quarter_turns), thumbnail(upright, expected.box)) < 4
    portrait, expected_portrait = portrait_of(picture, finder), portrait_of(upright, finder)
    assert difference(portrait.jpeg, expected_portrait.jpeg) < 4
    assert portrait.box.rounded() == pytest.approx(expected_portrait.box.rounded(), abs=3)


def test_an_upside_down_face_is_not_taken_for_an_upright_one(weights):
    finder = methods.best_finder(weights)
    pictures = [Picture.of(turned(faces.scene(faces.head(person)), 2)) for person in (12, 23, 32, 33)]
    assert any(finder.find_upright(picture) for picture in pictures)
    assert [[face.quarter_turns for face in finder.find(picture)] for picture in pictures] == [[2]] * 4


def test_a_camera_on_its_side_finds_nobody():
    finder, frame = methods.best_finder(), Frame(to_jpeg(turned(SCENE, 1)))
    assert finder.watch().see(frame) == []
    with pytest.raises(UnusableImageError, match="No face"):
        portrait_of(frame, finder, is_upright=True)


@pytest.mark.parametrize("number", [5, 22])
def test_a_part_of_a_large_face_does_not_hide_the_whole(weights, data, number):
    """In these photos, YuNet takes a part of the face for a whole one when it sees only a small tile."""
    finder, image = methods.best_finder(weights), cv2.imread(str(fairface.fitting_half(data)[number].path))
    expected = central_face(finder, image).box.scaled(10)
    face = central_face(finder, cv2.resize(image, None, fx=10, fy=10))
    assert face.box.rounded() == pytest.approx(expected.rounded(), abs=0.2 * expected.width)


def test_builtin_finds_nine_in_ten_everyday_faces(data):
    finder = methods.best_finder()
    found = [central_face(finder, cv2.imread(str(photo.path))) is not None for photo in fairface.left_out_half(data)]
    assert np.mean(found) >= 0.9
