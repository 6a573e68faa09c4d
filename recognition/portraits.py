"""What is kept of an enrolment photo: the face, with a generous margin and no metadata."""

from dataclasses import dataclass
from functools import cached_property

from recognition.causes import Cause
from recognition.faces import Box, Face, Square
from recognition.finders.scanning import ScanningFinder
from recognition.images import Frame, UnusableImageError, to_jpeg
from recognition.picture import Picture
from recognition.quality import flaw_of
from recognition.rotation import UprightView

MARGIN = 2.0  # the crop's side, in face heights
MAX_FACE_WIDTH = 160  # pixels; no method looks closer
RIVAL_WIDTH = 0.7  # a second face this wide, relative to the first, leaves it unclear who is meant
THUMBNAIL = 96


@dataclass(frozen=True)
class Portrait:
    jpeg: bytes
    box: Box  # where the face is in it

    @cached_property
    def picture(self) -> Picture:
        return Picture.of(Frame(self.jpeg).level())

    @classmethod
    def of(cls, picture: Picture, face: Face) -> "Portrait":
        """The portrait is upright, also where the picture is not."""
        if face.quarter_turns:
            view = UprightView(picture, face.quarter_turns)
            picture, face = view, view.from_original.face(face)
        side = face.box.height * MARGIN
        crop = Box(*(Box.around(face.box.centre, side, side) & picture.box).rounded()) & picture.box
        scale = min(MAX_FACE_WIDTH / face.box.width, 1)
        box = face.moved(scale, -complex(crop.x, crop.y) * scale).box
        return cls(to_jpeg(picture.scaled(scale, within=crop), quality=93), box)


def thumbnail(picture: Picture, box: Box, quarter_turns: int = 0) -> bytes:
    """Given a face's box and its `quarter_turns`, the thumbnail is upright."""
    height = box.width if quarter_turns % 2 else box.height
    return to_jpeg(picture.cut(Square(box.centre, height * 1.25 * 1j**quarter_turns), THUMBNAIL), quality=80)


def subject(picture: Picture, faces: list[Face]) -> Face:
    """The one face that a picture is of. Raises `UnusableImageError` if there is no such face, or it is poor."""
    if not faces:
        raise UnusableImageError(Cause.NO_FACE)
    main, *others = sorted(faces, key=lambda face: -(face.box & picture.box).area)
    if any((other.box & picture.box).area > RIVAL_WIDTH**2 * main.box.area for other in others):
        raise UnusableImageError(Cause.SEVERAL_FACES)
    if flaw := flaw_of(picture, main):
        raise UnusableImageError(flaw.cause)
    return main


def portrait_of(picture: Picture, finder: ScanningFinder, *, is_upright: bool = False) -> Portrait:
    """`is_upright` spares a camera's frame the search in other directions."""
    find, side = finder.find_upright if is_upright else finder.find, max(picture.width, picture.height)
    smallest = max(32, side / 24)
    faces = _large_faces(picture, finder, max(smallest, side / 10)) or find(picture, smallest=smallest) or find(picture)
    return Portrait.of(picture, subject(picture, faces))


def _large_faces(picture: Picture, finder: ScanningFinder, smallest: float) -> list[Face]:
    """A quick search. It counts only if it finds an upright face so large that it could not have missed a rival."""
    faces = finder.find_upright(picture, smallest)
    main = max(faces, key=lambda face: (face.box & picture.box).area, default=None)
    is_enough = main and RIVAL_WIDTH * main.box.width >= smallest and finder.is_plainly_upright(picture, main)
    return faces if is_enough else []
