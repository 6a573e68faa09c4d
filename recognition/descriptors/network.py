"""Our own small network, which learnt to copy SFace's vectors from grey faces in harsh light."""

from recognition.arrays import Array, Image, standardised, unit
from recognition.faces import Face
from recognition.network import ASSETS, Network
from recognition.picture import Picture

SIZE = 64
# The network sees this part of the aligned square: brows to chin, with little hair or background.
EXTENT = 96 / 112
DROP = 6 / 112


def crop_of(picture: Picture, face: Face) -> Image:
    return picture.cut(face.square.part(EXTENT, DROP * 1j), SIZE, grey=True)


class NetworkDescriptor:
    def __init__(self) -> None:
        self._network = Network(ASSETS / "descriptor.onnx")

    def describe(self, picture: Picture, face: Face) -> Array:
        return self.describe_crop(crop_of(picture, face))

    def describe_crop(self, crop: Image) -> Array:
        return unit(self._network(standardised(crop)[None, None])[0])
