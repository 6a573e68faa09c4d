"""The rewritten networks, beside the published files as OpenCV runs them."""

import os
import subprocess
import sys

import cv2
import numpy as np
import pytest

from recognition import methods
from recognition.arrays import unit
from recognition.descriptors.sface import SFaceDescriptor
from recognition.finders.yunet import PROPOSED, Detector
from recognition.picture import Picture
from recognition.weights import SFACE, YUNET
from recognition.zoo import eight_bits
from tests.faces import head, scene

NAME_A_FACE = """
import numpy, psutil
from recognition import methods
from recognition.picture import Picture
methods.load("builtin").finder.find(Picture.of(numpy.zeros((99, 99), "u1")))
print(psutil.Process().net_connections("all"))
"""


@pytest.mark.parametrize("is_an_older_processor", [False, True])
def test_sface_gives_the_vectors_that_opencv_does(weights, monkeypatch, is_an_older_processor):
    pipeline, original = methods.load("sface", weights), cv2.dnn.readNetFromONNX(str(SFACE.path_in(weights)))
    if is_an_older_processor:
        monkeypatch.setattr(eight_bits, "signed_weights_are_safe", lambda: False)
    descriptor = SFaceDescriptor(SFACE.path_in(weights))
    for person in range(1, 9):
        picture = Picture.of(scene(head(person)))
        (face,) = pipeline.finder.find(picture)
        original.setInput(cv2.dnn.blobFromImage(picture.cut(face.square, 112), swapRB=True), "data")
        assert descriptor.describe(picture, face) @ unit(original.forward()[0]) > 0.998


@pytest.mark.parametrize("size", [(640, 480), (267, 200), (150, 97)])
def test_yunet_finds_what_opencv_does(weights, size):
    image = cv2.resize(scene(head(1), head(2)), size)
    expected = cv2.FaceDetectorYN.create(str(YUNET.path_in(weights)), "", size, PROPOSED).detect(image)[1]
    faces = Detector(YUNET.path_in(weights))(image)
    found = [[*vars(face.box).values(), *face.landmarks.ravel(), face.confidence] for face in faces]
    assert len(found) == 2
    assert np.allclose(found, expected, atol=0.01)


def test_running_a_network_starts_no_telemetry(tmp_path):
    """Telemetry starts by storing an id in the home folder. It is off under CI, so that variable is left out too."""
    environment = {name: str(tmp_path) for name in ("HOME", "TMPDIR")} | {"PATH": os.environ["PATH"]}
    done = subprocess.run([sys.executable, "-c", NAME_A_FACE], env=environment, capture_output=True, text=True)
    assert (done.stdout.strip(), list(tmp_path.iterdir())) == ("[]", [])
