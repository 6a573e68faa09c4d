"""The closely cropped face itself (paper 1, section 5)."""

import cv2
import numpy as np

from recognition.arrays import Array, Image, unit
from recognition.faces import Face
from recognition.picture import Picture

SIZE = 32
EXTENT, DROP = 0.72, 0.13  # brows to chin, in sides of the aligned square


def cropped_face(picture: Picture, face: Face, size: int) -> Image:
    return picture.cut(face.square.part(EXTENT, DROP * 1j), size, grey=True)


def normalised_face(picture: Picture, face: Face, size: int) -> Array:
    """The grey crop as reflectance: on a log scale, less its blurred self, which is mostly the light."""
    crop = np.log(cropped_face(picture, face, size).astype(np.float32) + 10)
    detail = crop - cv2.GaussianBlur(crop, (0, 0), size / 8)
    return np.asarray(np.tanh(detail / (2 * np.abs(detail).mean() + 1e-6)))


def as_picture(vector: Array, size: int = SIZE) -> Image:
    """Show a mean face, an eigenface or a Fisherface."""
    return cv2.normalize(vector.reshape(size, size), np.empty(0), 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


class PixelDescriptor:
    def describe(self, picture: Picture, face: Face) -> Array:
        return unit(normalised_face(picture, face, SIZE).ravel())
