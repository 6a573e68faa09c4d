"""What /try/ shows."""

import pytest

from faceweb.studio.demo import Demo
from recognition import methods
from recognition.picture import Picture
from recognition.portraits import portrait_of
from tests import faces

WITHOUT_WEIGHTS = [name for name, method in methods.METHODS.items() if method.is_available(None)]


def film(demo, portrait):
    return [demo.step(Picture.of(faces.scene(portrait))) for _ in range(3)][-1]


def taught(method, portrait):
    demo = Demo(method, None)
    assert demo.teach([portrait_of(Picture.of(faces.scene(portrait)), methods.best_finder())])
    return demo


@pytest.mark.parametrize("method", WITHOUT_WEIGHTS)
@pytest.mark.parametrize("portrait", [faces.astronaut, faces.hopper])
def test_a_portrait_gets_one_box_and_its_name(method, portrait):
    [guess] = film(taught(method, portrait()), portrait())
    assert (guess.person, guess.is_unsure) == ("You", False)


def test_a_name_that_a_papers_method_gives_to_a_second_person_is_shown_as_unsure():
    demo = taught("eigenfaces", faces.hopper())
    demo.tracker = taught("eigenfaces", faces.astronaut()).tracker  # It now mistakes her for the one who was taught.
    [guess] = film(demo, faces.astronaut())
    assert (guess.track.person, guess.person, guess.is_unsure) == ("You", None, True)
