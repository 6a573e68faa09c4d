"""The quick search for a portrait's face gives way wherever it could have missed something."""

import cv2
import numpy as np
import pytest

from recognition import methods
from recognition.images import UnusableImageError
from recognition.picture import Picture
from recognition.portraits import portrait_of
from tests.faces import head, scene


def with_two_faces(scale):
    """The second is four fifths as wide as the first."""
    first, second = (
        cv2.resize(scene(head(person)), None, fx=size, fy=size) for person, size in ((1, scale), (2, 0.8 * scale))
    )
    image = np.full((720, 1280, 3), 128, np.uint8)
    image[: first.shape[0], : first.shape[1]], image[-second.shape[0] :, -second.shape[1] :] = first, second
    return Picture.of(image)


@pytest.mark.parametrize("scale", [0.5, 0.7, 0.85, 1])
def test_a_slightly_smaller_second_face_is_noticed_at_any_size(scale):
    with pytest.raises(UnusableImageError, match="more than one face"):
        portrait_of(with_two_faces(scale), methods.best_finder())
