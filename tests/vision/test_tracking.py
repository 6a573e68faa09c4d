from dataclasses import replace
from functools import cache
from unittest import mock

import cv2
import numpy as np
import pytest

from recognition import methods
from recognition.descriptors.network import NetworkDescriptor
from recognition.guide import SHOTS, Guide, Hint
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.quality import Flaw
from recognition.sameness import QuickCheck
from recognition.tracking import Tracker
from tests import faces
from tests.faces import head, scene


def costly_pipeline():
    """The tracker spares a costly descriptor where it can. Without the weights of sface, builtin plays that part."""
    if weights := faces.weights_folder():
        return methods.load("sface", weights)
    builtin = methods.load("builtin")
    return replace(builtin, quick_check=QuickCheck(builtin.population))


@cache
def knowing_ada_and_alan(kind):
    pipeline = methods.load("builtin") if kind == "builtin" else costly_pipeline()
    pictures = [Picture.of(scene(head(person, shot))) for person in (1, 2) for shot in range(1, 7)]
    vectors = [pipeline.descriptor.describe(picture, pipeline.finder.find(picture)[0]) for picture in pictures]
    return pipeline, Model.fit(pipeline.population, np.array(vectors), ["Ada"] * 6 + ["Alan"] * 6)


@pytest.fixture(params=["builtin", "costly"])
def tracker(request):
    return Tracker(*knowing_ada_and_alan(request.param), liveness=True)


def film(tracker, frames):
    return [tracker.step(Picture.of(frame)) for frame in frames]


def names(steps):
    return [[track.person for track in tracks] for tracks in steps]


def test_a_name_comes_once_the_track_has_settled_and_follows_the_face(tracker):
    steps = film(tracker, [scene(head(1), shift=8 * step) for step in range(20)])
    assert names(steps) == [[None]] + [["Ada"]] * 19
    assert {track.id for tracks in steps for track in tracks} == {1}


@pytest.mark.parametrize("stranger", range(3, 41, 3))
def test_the_name_goes_at_once_when_a_stranger_takes_the_place(tracker, stranger):
    film(tracker, [scene(head(1))] * 5)
    steps = film(tracker, [scene(head(stranger))] * 12)
    assert "Ada" not in {name for frame in names(steps) for name in frame}
    assert [(track.person, track.settled) for track in steps[-1]] == [(None, True)]


@pytest.mark.parametrize("stranger", range(4, 41, 6))
def test_the_name_is_gone_after_a_slow_swap(tracker, stranger):
    shares = np.linspace(0, 1, 25)
    fade = [cv2.addWeighted(scene(head(1)), 1 - share, scene(head(stranger)), share, 0) for share in shares]
    assert names(film(tracker, fade[:1] * 4 + fade + fade[-1:] * 2))[-1] == [None]


@pytest.mark.parametrize("tracker", ["costly"], indirect=True)
def test_a_costly_method_describes_a_clear_face_once_unless_a_frame_must_prove_it(tracker):
    descriptor = mock.Mock(wraps=tracker.pipeline.descriptor)
    tracker.pipeline = replace(tracker.pipeline, descriptor=descriptor)
    assert names(film(tracker, [scene(head(1), shift=step) for step in range(70)]))[1:] == [["Ada"]] * 69
    assert descriptor.describe.call_count == 1
    tracker.step(Picture.of(scene(head(1), shift=70)), must_recognise={1})
    assert descriptor.describe.call_count == 2


def test_the_quick_check_takes_nobody_for_someone_else():
    pipeline = methods.load("builtin")
    check, pictures = QuickCheck(pipeline.population), [Picture.of(scene(head(person))) for person in range(1, 21)]
    seen = [(picture, pipeline.finder.find(picture)[0]) for picture in pictures]
    remembered = [check.remember(*each) for each in seen]
    assert np.array_equal([[known.is_same(*each) for each in seen] for known in remembered], np.eye(len(seen)))


def test_a_second_face_is_found_and_named_while_the_first_is_followed(tracker):
    film(tracker, [scene(head(1), shift=-160)] * 10)
    assert sorted(names(film(tracker, [scene(head(1), head(2))] * 12))[-1]) == ["Ada", "Alan"]


def test_a_turning_head_is_live_and_a_turning_print_is_not(tracker):
    swinging = [faces.as_print(scene(head(1)), 0.7 * np.sin(step / 6), 0.3 * np.cos(step / 9)) for step in range(80)]
    assert not any(track.live for tracks in film(tracker, swinging) for track in tracks)
    turning = [scene(head(1, shot)) for shot in (1, 6, 1, 5) for _ in range(4)]
    assert film(tracker, turning)[-1][0].live


@pytest.mark.parametrize("person", range(1, 11))
def test_a_print_slid_past_the_edges_is_not_a_head_turn(tracker, person):
    offsets = 285 * np.sin(np.arange(75) / 12)
    slid = [cv2.warpAffine(scene(head(person)), np.array([[1, 0, x], [0, 1, 0]]), (640, 480)) for x in offsets]
    tracks = [track for step in film(tracker, slid) for track in step]
    assert {track.live for track in tracks} == {False}


def test_two_peoples_photos_in_turn_are_not_a_head_turn(tracker):
    swapped = [scene(head(person, shot)) for person, shot in [(1, 6), (26, 4)] * 3 for _ in range(5)]
    assert not any(track.live for tracks in film(tracker, swapped) for track in tracks)


def test_the_guide_hints_and_keeps_shots_of_one_person_only():
    guide, clock = Guide(methods.load("builtin")), iter(range(1000))

    def advice(frame):
        return [guide.step(Picture.of(frame), next(clock)) for _ in range(12)][-1].hint

    assert advice(scene()) == Hint.NOBODY
    assert advice(scene(cv2.resize(head(1), None, fx=0.35, fy=0.35))) == Flaw.SMALL
    assert advice(scene(head(1)) // 6) == Flaw.DARK
    assert advice(scene(head(1), head(2))) == Hint.SEVERAL_PEOPLE
    assert guide.taken == 0
    advice(scene(head(1)))
    taken = guide.taken
    assert advice(scene(head(7))) == Hint.SOMEONE_ELSE
    assert 0 < guide.taken == taken
    advice(scene(head(1, 2)))
    assert (advice(scene(head(1, 6))), guide.taken) == (Hint.DONE, len(SHOTS))


@pytest.mark.parametrize("person", [1, 7])
def test_frames_that_were_held_back_bring_the_next_scan_and_check_forward(person):
    pipeline = replace(methods.load("builtin"), quick_check=QuickCheck(methods.METHODS["builtin"].population))
    ada = Picture.of(scene(head(1)))
    vector = pipeline.descriptor.describe(ada, pipeline.finder.find(ada)[0])
    tracker = Tracker(pipeline, Model.fit(pipeline.population, vector[None], ["Ada"]))
    film(tracker, [scene(head(person))] * 12)
    with (
        mock.patch.object(pipeline.finder, "scan", wraps=pipeline.finder.scan) as scan,
        mock.patch.object(NetworkDescriptor, "describe_crop", autospec=True, return_value=vector) as describe,
    ):
        film(tracker, [scene(head(person))])
        assert (scan.called, describe.called) == (False, False)
        tracker.skip(40)
        film(tracker, [scene(head(person))])
        assert (scan.called, describe.called) == (True, True)
