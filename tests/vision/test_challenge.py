from random import Random
from statistics import median

import cv2
import numpy as np
import pytest

from recognition import methods
from recognition.challenge import LONG, MOVES, SHORT, SIDEWAYS, Challenge, Failure, Plan, Pose
from recognition.head_check import Head, HeadCheck
from recognition.liveness import View
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.tracking import Tracker
from tests.faces import as_folded_print, as_print, head, scene
from tests.follower import Reactions, face_in, poses_of
from tests.simulated_visits import Recording, filmed_visit, visit

QUICK_LINK, SLOW_LINK = (0.1, 0.0), (0.33, 0.5)  # seconds between frames, and the most delay each way


class Performance:
    """A challenge at its first prompt, with ten frames a second."""

    def __init__(self, plan=SHORT, seed=0):
        self.challenge, self.now = Challenge(plan, Random(seed)), 0.0
        while self.challenge.prompt == Pose.AHEAD:
            self.hold(Pose.AHEAD, 1)

    def hold(self, pose, frames=2):
        for _ in range(frames):
            self.now += 0.1
            self.challenge.step(self.now, pose)

    def follow(self):
        """One movement, held until the next prompt."""
        asked = self.challenge.prompt
        while self.challenge.prompt == asked and not self.challenge.has_passed:
            self.hold(asked, 1)

    @property
    def wrong_move(self):
        return next(move for move in MOVES if move not in (self.challenge.prompt, *self.challenge.made))


@pytest.mark.parametrize(("plan", "share"), [(SHORT, 0.05), (LONG, 0.01)])
@pytest.mark.parametrize("link", [QUICK_LINK, SLOW_LINK])
def test_the_best_recording_seldom_passes_in_all_its_attempts(plan, share, link):
    random = Random(0)
    visits = [visit(plan, Recording.best_for(plan, random), random, *link) for _ in range(1500)]
    assert len(list(filter(None, visits))) <= share * len(visits)


@pytest.mark.parametrize("plan", [SHORT, LONG])
@pytest.mark.parametrize("link", [QUICK_LINK, SLOW_LINK])
def test_someone_who_follows_passes_also_on_a_slow_link(plan, link):
    random = Random(0)
    seconds = [visit(plan, Reactions(lambda: random.uniform(0.3, 1)), random, *link) for _ in range(300)]
    assert all(seconds)
    assert (plan, link) != (SHORT, QUICK_LINK) or median(seconds) < 4.2


def test_every_sequence_has_a_sideways_turn_and_they_are_many():
    sequences = set()
    for seed in range(1500):
        performance = Performance(seed=seed)
        while not performance.challenge.has_passed:
            performance.follow()
        sequences.add(tuple(performance.challenge.made))
    assert len(sequences) == 4 * 3**3 - 2
    assert all(set(each) & set(SIDEWAYS) for each in sequences)


def test_the_wrong_way_fails_but_one_odd_frame_and_looking_ahead_do_not():
    performance = Performance()
    performance.follow()
    performance.hold(performance.wrong_move, 1)
    performance.hold(Pose.AHEAD, 5)
    assert performance.challenge.failure is None
    performance.hold(performance.wrong_move)
    assert performance.challenge.failure == Failure.WRONG_WAY


def test_moving_before_the_prompt_fails():
    failures = set()
    for seed in range(10):
        performance = Performance(Plan(moves=4, max_wait=5), seed)
        performance.hold(performance.challenge.prompt)
        if performance.challenge.prompt == performance.challenge.made[-1]:
            performance.hold(performance.wrong_move)
            failures.add(performance.challenge.failure)
    assert failures == {Failure.TOO_EARLY}


def test_moving_late_fails_but_a_stalled_link_does_not():
    performance = Performance()
    performance.follow()
    performance.now += 4
    performance.hold(Pose.AHEAD, 15)
    assert performance.challenge.failure is None
    performance.hold(Pose.AHEAD, 10)
    assert performance.challenge.failure == Failure.TOO_LATE


def test_leaving_is_free_only_until_the_first_right_move():
    turned_away, began = Performance(), Performance()
    turned_away.hold(turned_away.wrong_move, 10)
    began.follow()
    for each in (turned_away, began):
        each.challenge.leave()
    assert (turned_away.challenge.failure, began.challenge.failure) == (None, Failure.GAVE_UP)


def test_a_wrong_first_move_cannot_be_made_good():
    performance = Performance()
    performance.hold(performance.wrong_move)
    performance.hold(performance.challenge.prompt)
    assert performance.challenge.failure == Failure.WRONG_WAY


def tracker_knowing(person):
    pipeline = methods.load("builtin")
    pictures = [Picture.of(scene(head(person, shot))) for shot in range(1, 6)]
    vectors = [pipeline.descriptor.describe(picture, pipeline.finder.find(picture)[0]) for picture in pictures]
    return Tracker(pipeline, Model.fit(pipeline.population, np.array(vectors), ["them"] * 5))


def passes(person, poses):
    return filmed_visit(SHORT, Reactions(lambda: 0), Random(person), tracker_knowing(person), poses)


def view_of(frame):
    return View.of(Picture.of(frame), face_in(frame))


@pytest.mark.parametrize("person", [1, 2])
def test_a_head_passes_and_a_flat_photo_or_someone_elses_head_does_not(person):
    assert passes(person, poses_of(person))
    photo = scene(head(person))
    angles = {"ahead": (0, 0), "left": (0.8, 0), "right": (-0.8, 0), "up": (0, -0.6), "down": (0, 0.6)}
    assert not passes(person, {way: as_print(photo, *each) for way, each in angles.items()})
    assert not passes(person, poses_of(person + 1) | {"ahead": photo})


@pytest.mark.parametrize("person", [4, 7])
def test_a_folded_print_makes_every_move_but_has_no_depth(person):
    photo = scene(head(person))
    angles = {"ahead": (0, 0), "left": (-0.5, 0), "right": (0.5, 0), "up": (0, -0.4), "down": (0, 0.4)}
    poses = {way: as_folded_print(photo, face_in(photo).landmarks[2, 0], 0.8, *each) for way, each in angles.items()}
    reading = Head([view_of(poses["ahead"])])
    assert [reading.pose(view_of(frame)) for frame in poses.values()] == list(poses)
    assert not any(reading.has_depth(view_of(poses[side])) for side in SIDEWAYS)
    assert not passes(person, poses)


def test_nothing_is_asked_of_a_face_that_keeps_moving_across_the_picture():
    check = HeadCheck(Challenge(SHORT, Random(0)))
    for step in range(15):
        frame = scene(head(1), shift=25 * step - 180)
        check.add(step / 10, Picture.of(frame), face_in(frame))
    assert check.challenge.prompt == Pose.AHEAD


def test_real_turns_and_nods_are_read_as_the_persons_own(data):
    angles = {"left": "+00_-30", "right": "+00_+30", "up": "+30_+00", "down": "-30_+00"}
    read = []
    for folder in sorted((data / "faces/poses").iterdir()):
        reading = Head([view_of(cv2.imread(str(folder / "2_+00_+00.jpg")))])
        read += [
            reading.pose(view_of(cv2.imread(str(folder / f"2_{name}.jpg")))) == way for way, name in angles.items()
        ]
    assert read == [True] * 32
