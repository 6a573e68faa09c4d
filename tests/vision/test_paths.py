"""Paths that are not ASCII, such as one under a user's name."""

import shutil

import numpy as np
import pytest

from recognition import methods
from recognition.images import read_video, to_jpeg
from recognition.network import ASSETS, Network
from recognition.picture import Picture
from tests import faces


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "Zoë 写真"
    path.mkdir()
    return path


def test_a_network_loads_from_any_folder_and_gives_the_same_numbers(folder):
    batch = np.random.default_rng(0).standard_normal((1, 1, 64, 64), np.float32)
    shutil.copy(ASSETS / "descriptor.onnx", folder)
    assert np.array_equal(Network(folder / "descriptor.onnx")(batch), Network(ASSETS / "descriptor.onnx")(batch))


def test_sface_loads_from_any_folder(folder, weights):
    pipeline = methods.load("sface", shutil.copytree(weights, folder / "weights"))
    picture = Picture.of(faces.astronaut())
    [face] = pipeline.finder.find(picture)
    assert np.linalg.norm(pipeline.descriptor.describe(picture, face)) == pytest.approx(1)


def test_a_video_is_read_from_any_folder(folder):
    (folder / "戸.mjpeg").write_bytes(to_jpeg(faces.scene()) * 3)
    assert [frame.width for frame in read_video(folder / "戸.mjpeg")] == [640] * 3
