"""What the two learned finders share: scan coarsely, then look closely at each candidate."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from recognition import motion
from recognition.arrays import Image
from recognition.faces import Box, Face, Square, distinct
from recognition.finders.landmarks import BOX_WIDTH, LandmarkRegression
from recognition.finders.skin import skin_gaussian
from recognition.picture import Picture
from recognition.rotation import UprightView
from recognition.trace import Trace

MIN_FACE_WIDTH = 48  # pixels
MIN_FOLLOWED_WIDTH = 30  # A scan may find smaller faces, but they could not be named for a while yet.
TILE = 24  # in smallest faces; bounds the memory of one scan
TILE_MARGIN = 5
MAX_FACES_IN_A_FRAME = 20
STILL_THERE = 0.7
SETTLED_SHIFT = 0.06  # in sides of the face
LIKELY_UPRIGHT, PLAINLY_UPRIGHT = 0.97, 0.999  # the regression's confidence


class ScanningFinder(ABC):
    def __init__(self) -> None:
        self.landmarks = LandmarkRegression()

    @abstractmethod
    def scan(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        """Rough squares of faces at least `smallest` pixels wide, likeliest first."""

    @abstractmethod
    def confirm(self, picture: Picture, square: Square) -> Face | None:
        """The face in a rough square, exactly placed, unless there is none."""

    def follow(self, picture: Picture, face: Face) -> Face | None:
        """Where a face of the last frame is now. Our regression is far cheaper than any scan, and steadier."""
        moved = self.landmarks.fit(picture, face.square)
        if abs(moved.square.centre - face.square.centre) > SETTLED_SHIFT * abs(face.square.side):
            moved = self.landmarks.fit(picture, moved.square)
        return moved if moved.confidence >= STILL_THERE and moved.box.overlap(picture.box) > 0.5 else None

    def scan_still(self, picture: Picture, within: Box, smallest: float) -> list[Square]:
        """As `scan`, for a picture that gets no second chance, and so is worth more effort than a live frame."""
        return self.scan(picture, within, smallest)

    def confirm_still(self, picture: Picture, square: Square) -> Face | None:
        return self.confirm(picture, square)

    def find(self, picture: Picture, trace: Trace | None = None, smallest: float | None = None) -> list[Face]:
        """Every face in a photo, whichever way up it is, placed in the photo as it was given.

        Finding something does not show which way is up: YuNet finds many faces upside down, with the eyes on the chin.
        The landmark regression knows only upright faces, so it chooses.
        """
        best = self.find_upright(picture, smallest)
        best_votes = self._votes_for_upright(picture, best)
        for quarter_turns in (1, 3, 2):
            if any(vote >= PLAINLY_UPRIGHT for vote in best_votes):
                break
            view = UprightView(picture, quarter_turns)
            faces = self.find_upright(view, smallest)
            votes = self._votes_for_upright(view, faces)
            if len(votes) > len(best_votes):  # In a tie, the photo stays as it was sent.
                best, best_votes = [view.to_original.face(face) for face in faces], votes
        return best

    def is_plainly_upright(self, picture: Picture, face: Face) -> bool:
        return self.landmarks.fit(picture, face.square).confidence >= PLAINLY_UPRIGHT

    def _votes_for_upright(self, picture: Picture, faces: list[Face]) -> list[float]:
        """The regression's confidence in each face that it takes for upright."""
        confidences = (self.landmarks.fit(picture, face.square).confidence for face in faces)
        return [confidence for confidence in confidences if confidence >= LIKELY_UPRIGHT]

    def find_upright(self, picture: Picture, smallest: float | None = None) -> list[Face]:
        """By default, faces under a 64th of a large photo's longer side are left out."""
        smallest = smallest or max(MIN_FACE_WIDTH, max(picture.width, picture.height) / 64)
        # Large faces come first. A small tile may take a part of one for a face, which would then hide the whole.
        tiles = sorted(_tiles(picture.box, smallest), key=lambda tile: -tile[1])
        squares = (square for tile, size in tiles for square in self.scan_still(picture, tile, size))
        return list(newcomers(picture, squares, self.confirm_still))

    def locate(self, picture: Picture, known: Box) -> Face | None:
        faces = self.find_upright(picture, smallest=max(known.width / 2, 24))
        face = max(faces, key=lambda face: (face.box & known).area, default=None)
        return face if face and face.box.overlap(known) > 0.5 else None

    def watch(self) -> "ScanningWatcher":
        return ScanningWatcher(self)


def newcomers(
    picture: Picture,
    squares: Iterable[Square],
    confirm: Callable[[Picture, Square], Face | None],
    known: Iterable[Face] = (),
) -> Iterator[Face]:
    """Confirm each square, unless it is only another view of a face that is already found."""
    faces = list(known)
    for square in squares:
        if all(abs(square.centre - face.square.centre) > 0.3 * abs(face.square.side) for face in faces):
            found = confirm(picture, square)
            if found and all(found.box.overlap(face.box) < 0.5 for face in faces):
                faces.append(found)
                yield found


def _tiles(whole: Box, smallest: float) -> Iterator[tuple[Box, float]]:
    """Overlapping tiles for small faces, then larger tiles for the faces that those would cut."""
    while max(whole.width, whole.height) > TILE * smallest:
        size, step = TILE * smallest, (TILE - TILE_MARGIN) * smallest
        columns, rows = (
            np.linspace(0, max(length - size, 0), math.ceil(max(length - size, 0) / step) + 1)
            for length in (whole.width, whole.height)
        )
        for x, y in itertools.product(columns, rows):
            yield Box(int(x), int(y), size, size) & whole, smallest
        smallest *= TILE_MARGIN / 1.5
    yield whole, smallest


class ScanningWatcher:
    """Follows the faces that it knows, and scans for new ones only when the picture has changed.

    Changed skin is scanned at once. Any other change waits for the next scan, so colour can
    hasten a find but never prevent one.
    """

    # Frames between scans: of a changing picture with nobody in view, of one with somebody, and of a still one.
    SCAN_EVERY, BUSY_SCAN_EVERY, STILL_SCAN_EVERY = 3, 8, 40
    AROUND_A_FACE = 1.6  # in its widths; a change there is that face's own
    MAX_SKIN_DISTANCE, MIN_SKIN_CELLS = 6, 6

    def __init__(self, finder: ScanningFinder) -> None:
        self._finder = finder
        self._faces: list[Face] = []
        self._scanned: Image | None = None  # the overview at the last scan
        self._frames_since_scan = 0

    def skip(self, frames: int) -> None:
        self._frames_since_scan += frames

    def relearn(self) -> None:
        self._scanned = None

    def see(self, frame: Picture, trace: Trace | None = None) -> list[Face]:
        # The smallest needs the finest decoding of the frame, from which the others' is then had cheaply.
        smallest_first = sorted(self._faces, key=lambda face: face.box.width)
        followed = distinct(filter(None, (self._finder.follow(frame, face) for face in smallest_first)))
        overview, scale = motion.overview(frame), motion.scale_for(frame)
        has_lost_one = len(followed) < len(self._faces)
        changed = motion.changed_cells(self._scanned, overview)
        for face in followed:
            changed[face.box.grown(self.AROUND_A_FACE).scaled(scale).slices] = False
        if self._scanned is None or has_lost_one or self._is_due(frame, changed, busy=bool(followed)):
            self._scanned, self._frames_since_scan = overview, 0
            followed += self._newcomers(frame, followed)
        else:
            self._frames_since_scan += 1
        if trace:
            trace.pictures["foreground"] = changed.astype(np.uint8) * 255
            trace.pictures["skin"] = skin_gaussian().likelihood(frame.scaled(4 * scale))
        self._faces = followed
        return followed

    def _is_due(self, frame: Picture, changed: Image, busy: bool) -> bool:
        if not motion.is_motion(changed):
            return self._frames_since_scan >= self.STILL_SCAN_EVERY
        patience = self.BUSY_SCAN_EVERY if busy else self.SCAN_EVERY
        if self._frames_since_scan != patience // 2:
            return self._frames_since_scan >= patience
        skin = skin_gaussian().distance(frame.scaled(motion.scale_for(frame))) < self.MAX_SKIN_DISTANCE
        return bool(np.count_nonzero(changed & skin) >= self.MIN_SKIN_CELLS)

    def _newcomers(self, frame: Picture, known: list[Face]) -> list[Face]:
        smallest = max(MIN_FACE_WIDTH, max(frame.width, frame.height) / TILE)
        squares = self._finder.scan(frame, frame.box, smallest)
        near = [square for square in squares if BOX_WIDTH * abs(square.side) >= MIN_FOLLOWED_WIDTH]
        confirmed = newcomers(frame, near[: 3 * MAX_FACES_IN_A_FRAME], self._finder.confirm, known)
        found = itertools.islice(confirmed, MAX_FACES_IN_A_FRAME - len(known))
        return [self._finder.follow(frame, face) or face for face in found]
