"""Paper 1's segmenter before a camera, in a room of skin-coloured wood."""

import cv2
import numpy as np
import pytest

from recognition import methods
from recognition.picture import Picture
from tests import faces

random = np.random.default_rng(0)
WOOD = np.clip(cv2.resize(random.normal(0, 12, (6, 80)), (640, 480))[..., None] + [70, 90, 125], 0, 255).astype(
    np.uint8
)
BLUE_WALL = faces.scene(wall=(140, 110, 90))


def before(room, x=320):
    """The astronaut's head, cut out and put in the room."""
    person = np.roll(faces.scene(faces.astronaut()), x - 320, axis=1)
    mask = cv2.ellipse(np.zeros((480, 640), np.uint8), (x - 5, 232), (54, 76), 0, 0, 360, (1,), -1)
    return np.where(mask[..., None], person, room)


def with_poster(room):
    room = room.copy()
    room[20:260, 20:225] = cv2.resize(faces.hopper(), (205, 240))
    return room


@pytest.fixture
def watch():
    watcher = methods.load("fisherfaces").finder.watch()

    def places(*frames):
        noisy = [cv2.add(frame, random.integers(0, 4, frame.shape, np.uint8)) for frame in frames]
        return [round(face.box.centre.real, -2) for face in [watcher.see(Picture.of(frame)) for frame in noisy][-1]]

    places.relearn = watcher.relearn
    return places


def test_a_face_is_found_against_skin_coloured_wood_once_that_is_background(watch):
    assert watch(*[WOOD] * 5) == []
    assert watch(before(WOOD)) == [300]


def test_someone_in_view_from_the_first_frame_who_sits_still_is_kept(watch):
    assert watch(before(BLUE_WALL)) == [300]
    assert watch(*[before(BLUE_WALL)] * 120) == [300]


def test_a_change_of_light_is_not_foreground(watch):
    watch(*[WOOD] * 5)
    assert watch(*[cv2.convertScaleAbs(before(WOOD), alpha=0.65)] * 2) == [300]


def test_a_moved_camera_learns_its_new_view(watch):
    watch(*[BLUE_WALL] * 5, *[WOOD] * 50)
    assert watch(before(WOOD)) == [300]


def test_a_poster_is_ignored_once_someone_has_moved_or_the_background_is_relearnt(watch):
    room = with_poster(BLUE_WALL)
    assert watch(*[room] * 5) == [100]
    assert watch(*[before(room, 420)] * 25) == [400]
    assert watch(room) == []
    watch.relearn()
    assert watch(*[room] * 10) == []
