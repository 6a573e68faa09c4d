"""Guards the figures of docs/accuracy.md, on one fold of the research sets."""

import numpy as np
import pytest

from benchmarks.wrong_names import CHILDREN, Shot, middle_face, names
from recognition import methods
from recognition.evaluation import evaluate
from recognition.images import people_in, read_photo, read_video
from recognition.tracking import Tracker
from training import fairface

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("method", "folder", "enrol", "found", "named", "strangers"),
    [
        ("sface", "gt", 9, 99.5, 99, 0.2),
        ("sface", "webcam", 9, 99.5, 98, 0.5),
        ("builtin", "gt", 9, 99.5, 95, 1),
        ("builtin", "webcam", 9, 99.5, 70, 1),
        ("fisherfaces", "imm", 4, 75, 20, 2),
        ("wavelet-svd", "imm", 4, 75, 20, 2),
    ],
)
def test_one_fold(data, weights, method, folder, enrol, found, named, strangers):
    people = people_in(data / "faces" / folder)
    cropper = methods.best_finder(weights if method == "sface" else None)
    folds = 5 if folder == "webcam" else 1  # It has only nine people, so one fold says little.
    rates = evaluate(methods.load(method, weights), people, cropper, enrol=enrol, folds=folds).rates
    assert rates["found"] >= found
    assert rates["named"] >= named
    assert rates["strangers"] <= strangers
    assert rates["misnamed"] <= 0.5


@pytest.mark.parametrize("method", ["builtin", "sface"])
def test_children_among_adults_are_not_named_as_each_other(data, weights, method):
    pipeline, photos = methods.load(method, weights), fairface.left_out_half(data)

    def shots(photos):
        vectors = {photo.person: middle_face(pipeline, read_photo(photo.path)) for photo in photos}
        return [Shot(person, 0, vector) for person, vector in vectors.items() if vector is not None]

    children = shots(photo for photo in photos if photo.age in CHILDREN)
    adults = shots([photo for photo in photos if photo.age not in CHILDREN][:30])
    assert len(children) >= 50
    given = []
    for start in range(0, 50, 10):
        strangers = children[:start] + children[start + 10 :]
        given += names(pipeline, children[start : start + 10] + adults, strangers)
    assert np.mean([name is not None for name in given]) <= 0.01


@pytest.mark.parametrize("method", ["builtin", "sface"])
def test_no_held_up_print_is_live(data, weights, method):
    clips = sorted((data / "videos/prints").iterdir())
    assert clips
    for clip in clips:
        tracker = Tracker(methods.load(method, weights), liveness=True)
        tracks = [track for frame in read_video(clip) for track in tracker.step(frame)]
        assert tracks, clip.name
        assert not any(track.live for track in tracks), clip.name
