"""Descriptors turn a face into a vector."""

from typing import Protocol

from recognition.arrays import Array
from recognition.faces import Face
from recognition.picture import Picture


class Descriptor(Protocol):
    def describe(self, picture: Picture, face: Face) -> Array:
        """A float32 vector of length one, with the same number of elements for every face."""
