"""What the two papers' finders share: each searches skin regions, under one colour correction after another."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from recognition.arrays import Image
from recognition.faces import Box, Face
from recognition.finders import skin
from recognition.finders.colour_cast import Correction
from recognition.picture import Picture
from recognition.trace import Trace


class PaperFinder(ABC):
    corrections: Sequence[Correction]

    @abstractmethod
    def search(
        self, picture: Picture, corrections: Sequence[Correction], foreground: Image | None, trace: Trace | None = None
    ) -> list[Face]:
        """`foreground` masks the working copy. Without it, the whole picture is searched."""

    def find(self, picture: Picture, trace: Trace | None = None) -> list[Face]:
        return self.search(picture, self.corrections, None, trace)

    def locate(self, picture: Picture, known: Box) -> Face | None:
        """A stored photo has no background to learn, so the place of its face stands in for the foreground."""
        scale, image = skin.working_copy(picture)
        head = skin.head_mask(image.shape, known.scaled(scale))
        for correction in self.corrections:
            if faces := self.search(picture, [correction], head):
                return faces[0]
        return None
