import numpy as np

from recognition import methods
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.tracking import Tracker
from tests.faces import head, scene
from training.masks import BLACK, Mask

PIPELINE = methods.load("builtin")


def photo(person, shot, *, masked):
    picture = Picture.of(scene(head(person, shot)))
    face = PIPELINE.finder.find(picture)[0]
    return (Mask(BLACK, is_pleated=False).on(picture, face) if masked else picture), face


def enrolled(*, masked):
    """Twelve people, of whom those in `masked` wear a mask in every photo."""
    shots = [(person, shot) for person in range(1, 13) for shot in (1, 2, 3)]
    vectors = [PIPELINE.descriptor.describe(*photo(person, shot, masked=person in masked)) for person, shot in shots]
    return Model.fit(PIPELINE.population, np.array(vectors), [str(person) for person, _ in shots])


def test_a_masked_face_is_not_named_as_a_member_who_was_enrolled_in_a_mask():
    model = enrolled(masked={1, 2, 3})
    closest = 0
    for person in range(4, 41):
        picture, face = photo(person, 4, masked=True)
        [verdict] = PIPELINE.identify(picture, model, [face])
        assert verdict.person in (None, str(person))
        closest = max(
            closest, (model.only("1").means @ model.projection(PIPELINE.descriptor.describe(picture, face))).max()
        )
    assert closest > model.thresholds.photo  # The plain cosine would have named someone.

    tracker, (picture, _) = Tracker(PIPELINE, model), photo(5, 4, masked=False)
    assert [tracker.step(picture) for _ in range(3)][-1][0].person == "5"
