"""Paper 1's segmenter: foreground, skin, ears, eyes, chin.

Srikantaswamy and Sudhaker Samuel, "A Novel Face Segmentation Algorithm from a Video Sequence
for Real-Time Face Recognition", EURASIP Journal on Advances in Signal Processing, 2007.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import Box, Face, Square
from recognition.finders import gate, skin
from recognition.finders.average_face import (
    EYES_DROP,
    EYES_HEIGHT,
    EYES_WIDTH,
    FACE_EXTENT,
    FACE_SIZE,
    correlation,
    settle,
    template,
)
from recognition.finders.background import FRAMES_TO_LEARN, Background
from recognition.finders.colour_cast import Correction, Corrections, as_filmed, without_cast
from recognition.finders.paper_finder import PaperFinder
from recognition.picture import Picture
from recognition.trace import Plot, Trace

# The paper sets one limit on the squared distance by experiment. No one limit suits every camera, so each is tried.
SKIN_LIMITS = (1.5, 3.0, 5.5, 10.0, 20.0)
CORRECTIONS = (as_filmed, without_cast)
# Of the skin region's height. The first is the paper's, which leaves big ears on, and hair of a skin-like brown.
EAR_COLUMNS = (0.2, 0.45)
EYE_WIDTHS = np.linspace(0.62, 0.72, 6)  # of the face's width
FACE_HEIGHTS = np.linspace(1.1, 1.3, 11)  # of the eyes' width
LOW_RESOLUTION = (60, 80)
EYE_ROWS = 51  # of the 80 in which the eyes may begin; more than half, for bald heads
EYE_PLACES, EYES_APART = 3, 7  # how many matches go on, and the pixels between them
MIN_EYE_CORRELATION = 0.25
GREY_RANGE = np.array([0.55, 1.2])  # of the skin's own brightness
ALIGNMENTS = 2  # of one face, for each correction
MIN_COLUMNS, MIN_FACE_WIDTH = 8, 24  # in the working copy, and in the picture
SAME_PLACE = 0.06  # in sides of the square; eyes that two masks place this near are judged once


@dataclass(frozen=True)
class Segment:
    """What the paper's steps made of one skin region."""

    corrected: Image
    mask: Image
    skin: Box
    pruned: Box
    columns: Plot
    eyes: Box

    @cached_property
    def square(self) -> Square:
        return Square(self.eyes.centre, self.eyes.width / EYES_WIDTH).part(1, -EYES_DROP * 1j)

    def aligned(self, picture: Picture) -> Square:
        """The eyes' width and the chin's height both give the size.

        Fitting it to the average face is not in the paper. PCA and LDA cannot bear tilt, nor an error in the width.
        """
        outline, _ = find_chin(picture, self.pruned, self.eyes)
        side = math.sqrt(self.eyes.width / EYES_WIDTH * outline.height / FACE_EXTENT)
        return settle(picture, Square(self.eyes.centre, side).part(1, -EYES_DROP * 1j))

    def is_near(self, other: "Segment") -> bool:
        ours, theirs = self.square, other.square
        return max(abs(ours.centre - theirs.centre), abs(ours.side - theirs.side)) < SAME_PLACE * abs(ours.side)


def erode_and_dilate(mask: Image) -> Image:
    """Section 3: specks go, and what remains keeps its size."""
    return cv2.dilate(cv2.erode(mask, skin.KERNEL), skin.KERNEL)


def prune_ears(box: Box, region: Image, share: float) -> tuple[Box, Plot]:
    """Sections 4.1 and 4.2: drop the columns with little skin, which leaves x1 and x2."""
    projection = region.sum(axis=0)
    kept = projection >= min(share * box.height, projection.max())
    left, right = np.flatnonzero(kept)[[0, -1]].tolist()
    return Box(box.x + left, box.y, right - left + 1, box.height), Plot(projection.tolist(), kept.tolist())


@cache
def dynamic_templates() -> list[Array]:
    """Equation 5, for a face that is scaled to the low resolution."""
    widths = EYE_WIDTHS * LOW_RESOLUTION[0]
    return [cv2.resize(template("eyes"), (round(width), round(width * EYES_HEIGHT / EYES_WIDTH))) for width in widths]


def without_extremes(grey: Image) -> Array:
    """Dark hair or a bright wall beside a face has more contrast than its eyes, and would draw the template."""
    quarter = grey.shape[1] // 4
    return np.asarray(np.clip(grey, *np.median(grey[:, quarter : 3 * quarter + 1]) * GREY_RANGE))


def match_eyes(picture: Picture, region: Box) -> list[Box]:
    """Section 4.3, equations 5 to 8: six templates, with their corner in the region's upper left quarter.

    The paper's optimum comes first. A fringe, a nose or the edge of the hair often beats the eyes, so the next follow.
    """
    width, height = LOW_RESOLUTION
    scale = width / region.width
    small = picture.scaled(scale, grey=True, within=Box(region.x, region.y, region.width, height / scale) & picture.box)
    small = without_extremes(small)
    templates, rows = dynamic_templates(), min(EYE_ROWS, len(small))
    scores = np.zeros((len(templates), rows, width), np.float32)
    for sheet, eyes in zip(scores, templates, strict=True):
        upper = small[: rows + len(eyes) - 1]
        if len(upper) >= len(eyes) and upper.shape[1] >= eyes.shape[1]:
            fits = correlation(upper, eyes)
            sheet[: fits.shape[0], : fits.shape[1]] = fits
    boxes: list[Box] = []
    while len(boxes) < EYE_PLACES and scores.max() > MIN_EYE_CORRELATION:
        index, y, x = map(int, np.unravel_index(scores.argmax(), scores.shape))
        tall, wide = templates[index].shape
        boxes.append(Box(region.x + x / scale, region.y + y / scale, wide / scale, tall / scale))
        scores[:, max(y - EYES_APART, 0) : y + EYES_APART + 1, max(x - EYES_APART, 0) : x + EYES_APART + 1] = 0
    return boxes


def find_chin(picture: Picture, region: Box, eyes: Box) -> tuple[Box, Plot]:
    """Equations 9 and 10: the height at which the face best fits the average face."""
    boxes = [Box(region.x, eyes.y, region.width, eyes.height / 2 + share * eyes.width) for share in FACE_HEIGHTS]
    scale = 2 * FACE_SIZE / region.width
    tallest = picture.scaled(scale, grey=True, within=boxes[-1] & picture.box)
    crops = (cv2.resize(tallest[: round(box.height * scale)], (FACE_SIZE, FACE_SIZE)) for box in boxes)
    fits = [correlation(crop, template("face")).item() for crop in crops]
    best = int(np.argmax(fits))
    return boxes[best], Plot(fits, [index == best for index in range(len(fits))])


def skin_masks(image: Image, foreground: Image | None) -> Iterator[Image]:
    """Section 3, equation 4."""
    distance = skin.skin_gaussian().distance(image)
    for limit in SKIN_LIMITS:
        mask = erode_and_dilate((distance < limit).astype(np.uint8) * 255)
        yield mask if foreground is None else mask & foreground


def segment(picture: Picture, corrections: Iterable[Correction], foreground: Image | None = None) -> list[Segment]:
    """Every skin region in which the eyes are found. Masks often agree, and then the first one counts."""
    scale, image = skin.working_copy(picture)
    segments: list[Segment] = []
    searched = set()
    for corrected in (correct(image) for correct in corrections):
        for mask in skin_masks(corrected, foreground):
            for (box, pixels), share in product(skin.regions(mask), EAR_COLUMNS):
                pruned, columns = prune_ears(box, pixels, share)
                if (
                    pruned.width < max(MIN_COLUMNS, MIN_FACE_WIDTH * scale)
                    or (pruned.x, pruned.y, pruned.width) in searched
                ):
                    continue
                searched.add((pruned.x, pruned.y, pruned.width))
                region = pruned.scaled(1 / scale) & picture.box
                for eyes in match_eyes(picture, region):
                    found = Segment(corrected, mask, box.scaled(1 / scale), region, columns, eyes)
                    if not any(map(found.is_near, segments)):
                        segments.append(found)
    return segments


def show(picture: Picture, found: Segment, trace: Trace) -> None:
    outline, heights = find_chin(picture, found.pruned, found.eyes)
    trace.pictures["skin"] = skin.skin_gaussian().likelihood(found.corrected)
    trace.pictures["mask"] = found.mask
    trace.outlines += [("skin", found.skin), ("eyes", found.eyes), ("face", outline)]
    trace.plots["columns"] = found.columns
    trace.plots["heights"] = heights


class DynamicTemplateFinder(PaperFinder):
    corrections = CORRECTIONS

    def search(
        self, picture: Picture, corrections: Sequence[Correction], foreground: Image | None, trace: Trace | None = None
    ) -> list[Face]:
        faces = gate.confirm(picture, segment(picture, corrections, foreground), ALIGNMENTS * len(corrections))
        if trace:
            _, image = skin.working_copy(picture)
            trace.pictures["skin"] = skin.skin_gaussian().likelihood(image)
            trace.pictures["mask"] = list(skin_masks(image, foreground))[1]
            for found in reversed(faces.values()):
                show(picture, found, trace)
        return list(faces)

    def watch(self) -> "BackgroundWatcher":
        return BackgroundWatcher(self)


class BackgroundWatcher:
    """Keeps one camera's background, and keeps the people in view out of it."""

    FRAMES_TO_REMEMBER = 15  # a face that is missed for a moment must not sink into the background
    STILL = 6  # mean grey levels of change over a face that has not moved

    def __init__(self, finder: DynamicTemplateFinder) -> None:
        self._finder = finder
        self._corrections = Corrections(CORRECTIONS)
        self._background: Background | None = None
        self._first_image: Image | None = None
        self._people: list[tuple[Box, int]] = []
        self._frames = self._empty_until = 0

    def skip(self, frames: int) -> None:
        """Every frame is searched anyway."""

    def relearn(self) -> None:
        self._background, self._people = None, []
        self._empty_until = self._frames + FRAMES_TO_LEARN

    def see(self, frame: Picture, trace: Trace | None = None) -> list[Face]:
        scale, image = skin.working_copy(frame)
        if self._background is None or self._first_image is None or self._first_image.shape != image.shape:
            self._background, self._first_image = Background(image.shape), image
        self._frames += 1
        foreground = self._background.foreground(image)
        mask = cv2.morphologyEx(foreground.astype(np.uint8) * 255, cv2.MORPH_CLOSE, skin.KERNEL, iterations=2)
        mask = skin.fill_holes(erode_and_dilate(mask))
        if trace:
            trace.pictures["foreground"] = mask
        is_empty = self._frames <= self._empty_until
        faces = [] if is_empty else self._finder.search(frame, [self._corrections.current], mask, trace)
        self._corrections.note(found_a_face=bool(faces), is_empty=is_empty or (mask > 0).mean() < skin.MIN_REGION)
        faces = self._without_posters(faces, scale, cv2.absdiff(image, self._first_image))
        self._people = [(box, frame) for box, frame in self._people if self._frames - frame < self.FRAMES_TO_REMEMBER]
        self._people += [(face.box.scaled(scale).grown(1.7), self._frames) for face in faces]
        self._background.update(image, foreground, (box for box, _ in self._people))
        return faces

    def _without_posters(self, faces: list[Face], scale: float, change: Array) -> list[Face]:
        """A face that has been there, unmoving, from the first frame may be a sitter or a poster.

        It is kept until somebody who does move comes into view, and then left to become background.
        """
        moving = [face for face in faces if change[face.box.scaled(scale).slices].mean() > self.STILL]
        return moving or faces
