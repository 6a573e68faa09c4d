"""Guards the figures of docs/accuracy.md, on one fold of the research sets."""

import pytest

from recognition import methods
from recognition.evaluation import evaluate
from recognition.images import people_in, read_video
from recognition.tracking import Tracker


@pytest.mark.parametrize(
    ("method", "folder", "enrol", "found", "named", "strangers"),
    [
        ("sface", "gt", 9, 99.5, 99, 0.2),
        ("sface", "webcam", 9, 99.5, 97, 0.5),
        ("builtin", "gt", 9, 99.5, 95, 1),
        ("builtin", "webcam", 9, 99.5, 30, 1),
        ("fisherfaces", "imm", 4, 75, 20, 2),
        ("wavelet-svd", "imm", 4, 75, 20, 2),
    ],
)
def test_one_fold(data, weights, method, folder, enrol, found, named, strangers):
    people = people_in(data / "faces" / folder)
    cropper = methods.best_finder(weights if method == "sface" else None)
    rates = evaluate(methods.load(method, weights), people, cropper, enrol=enrol, folds=1).rates
    assert rates["found"] >= found
    assert rates["named"] >= named
    assert rates["strangers"] <= strangers
    assert rates["misnamed"] <= 0.5


@pytest.mark.parametrize("method", ["builtin", "sface"])
def test_no_held_up_print_is_live(data, weights, method):
    clips = sorted((data / "videos/prints").iterdir())
    assert clips
    for clip in clips:
        tracker = Tracker(methods.load(method, weights), liveness=True)
        tracks = [track for frame in read_video(clip) for track in tracker.step(frame)]
        assert tracks, clip.name
        assert not any(track.live for track in tracks), clip.name
