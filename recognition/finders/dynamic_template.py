"""Paper 1's segmenter: foreground, skin, ears, eyes, chin.

Srikantaswamy and Sudhaker Samuel, "A Novel Face Segmentation Algorithm from a Video Sequence
for Real-Time Face Recognition", EURASIP Journal on Advances in Signal Processing, 2007.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import Box, Face, Square, distinct
from recognition.finders import skin
from recognition.finders.average_face import (
    EYES_DROP,
    EYES_HEIGHT,
    EYES_WIDTH,
    FACE_SIZE,
    correlation,
    is_face,
    settle,
    template,
)
from recognition.finders.background import FRAMES_TO_LEARN, Background
from recognition.picture import Picture
from recognition.trace import Plot, Trace

# The paper sets one limit on the squared distance by experiment. No one limit suits every camera, so each is tried.
SKIN_LIMITS = (1.5, 3.0, 5.5, 10.0, 20.0)
EAR_COLUMN = 0.2  # of the skin region's height
EYE_WIDTHS = np.linspace(0.62, 0.72, 6)  # of the face's width
FACE_HEIGHTS = np.linspace(1.1, 1.3, 11)  # of the eyes' width
LOW_RESOLUTION = (60, 80)
LEAST_EYE_CORRELATION = 0.35


@dataclass(frozen=True)
class Segment:
    face: Face
    skin: Box
    eyes: Box
    outline: Box
    mask: Image
    columns: Plot
    heights: Plot


def erode_and_dilate(mask: Image) -> Image:
    """Section 3: specks go, and what remains keeps its size."""
    return cv2.dilate(cv2.erode(mask, skin.KERNEL), skin.KERNEL)


def prune_ears(box: Box, region: Image) -> tuple[Box, Plot]:
    """Sections 4.1 and 4.2: drop the columns with little skin, which leaves x1 and x2."""
    projection = region.sum(axis=0)
    kept = projection >= min(EAR_COLUMN * box.height, projection.max())
    left, right = np.flatnonzero(kept)[[0, -1]].tolist()
    return Box(box.x + left, box.y, right - left + 1, box.height), Plot(projection.tolist(), kept.tolist())


def match_eyes(picture: Picture, region: Box) -> Box | None:
    """Section 4.3, equations 5 to 8: six templates, with their corner in the region's upper left quarter."""
    width, height = LOW_RESOLUTION
    scale = width / region.width
    small = picture.scaled(scale, grey=True, within=Box(region.x, region.y, region.width, height / scale) & picture.box)
    best, eyes = LEAST_EYE_CORRELATION, None
    for share in EYE_WIDTHS:
        size = round(share * width), round(share * width * EYES_HEIGHT / EYES_WIDTH)
        upper = small[: height * 5 // 8 + size[1]]
        if upper.shape[0] >= size[1] and upper.shape[1] >= size[0]:
            _, peak, _, (x, y) = cv2.minMaxLoc(correlation(upper, cv2.resize(template("eyes"), size)))
            if peak > best:
                best, eyes = peak, Box(region.x + x / scale, region.y + y / scale, size[0] / scale, size[1] / scale)
    return eyes


def find_chin(picture: Picture, region: Box, eyes: Box) -> tuple[Box, Plot]:
    """Equations 9 and 10: the height at which the face best fits the average face."""
    boxes = [Box(region.x, eyes.y, region.width, eyes.height / 2 + share * eyes.width) for share in FACE_HEIGHTS]
    scale = 2 * FACE_SIZE / region.width
    tallest = picture.scaled(scale, grey=True, within=boxes[-1] & picture.box)
    crops = (cv2.resize(tallest[: round(box.height * scale)], (FACE_SIZE, FACE_SIZE)) for box in boxes)
    fits = [correlation(crop, template("face")).item() for crop in crops]
    best = int(np.argmax(fits))
    return boxes[best], Plot(fits, [index == best for index in range(len(fits))])


def segment(picture: Picture, scale: float, mask: Image) -> list[Segment]:
    segments = []
    for box, pixels in skin.regions(mask):
        pruned, columns = prune_ears(box, pixels)
        region = pruned.scaled(1 / scale) & picture.box
        if pruned.width >= 8 and (eyes := match_eyes(picture, region)):
            outline, heights = find_chin(picture, region, eyes)
            square = Square(eyes.centre, eyes.width / EYES_WIDTH).part(1, -EYES_DROP * 1j)
            # Not in the paper: PCA and LDA cannot bear tilt, nor the error in the skin's width.
            if is_face(face := settle(picture, square)):
                segments.append(Segment(face, box.scaled(1 / scale), eyes, outline, mask, columns, heights))
    return segments


def working_copy(picture: Picture) -> tuple[float, Image]:
    scale = skin.WORKING_SIDE / max(picture.width, picture.height)
    return scale, picture.scaled(scale)


class DynamicTemplateFinder:
    def find(self, picture: Picture, trace: Trace | None = None, foreground: Image | None = None) -> list[Face]:
        scale, image = working_copy(picture)
        distance = skin.skin_gaussian().distance(image)
        masks = [erode_and_dilate((distance < limit).astype(np.uint8) * 255) for limit in SKIN_LIMITS]
        if foreground is not None:
            masks = [mask & foreground for mask in masks]
        segments = {found.face: found for mask in masks for found in segment(picture, scale, mask)}
        faces = distinct(segments)
        if trace:
            trace.pictures["Skin likelihood"] = skin.skin_gaussian().likelihood(image)
            trace.pictures["Cleaned mask"] = segments[faces[0]].mask if faces else masks[1]
            for found in (segments[face] for face in reversed(faces)):
                trace.outlines += [("skin", found.skin), ("eyes", found.eyes), ("face", found.outline)]
                trace.plots["Column projection, ears pruned"] = found.columns
                trace.plots["Correlation against face height"] = found.heights
        return faces

    def locate(self, picture: Picture, known: Box) -> Face | None:
        scale, image = working_copy(picture)
        return next(iter(self.find(picture, foreground=skin.head_mask(image.shape, known.scaled(scale)))), None)

    def watch(self) -> "BackgroundWatcher":
        return BackgroundWatcher(self)


class BackgroundWatcher:
    """Keeps one camera's background, and keeps the people in view out of it."""

    FRAMES_TO_REMEMBER = 15  # a face that is missed for a moment must not sink into the background
    STILL = 6  # mean grey levels of change over a face that has not moved

    def __init__(self, finder: DynamicTemplateFinder) -> None:
        self._finder = finder
        self._background: Background | None = None
        self._first_image: Image | None = None
        self._people: list[tuple[Box, int]] = []
        self._frames = self._empty_until = 0

    def relearn(self) -> None:
        self._background, self._people = None, []
        self._empty_until = self._frames + FRAMES_TO_LEARN

    def see(self, frame: Picture, trace: Trace | None = None) -> list[Face]:
        scale, image = working_copy(frame)
        if self._background is None or self._first_image is None or self._first_image.shape != image.shape:
            self._background, self._first_image = Background(image.shape), image
        self._frames += 1
        foreground = self._background.foreground(image)
        mask = cv2.morphologyEx(foreground.astype(np.uint8) * 255, cv2.MORPH_CLOSE, skin.KERNEL, iterations=2)
        mask = skin.fill_holes(erode_and_dilate(mask))
        if trace:
            trace.pictures["Foreground"] = mask
        faces = self._finder.find(frame, trace, mask) if self._frames > self._empty_until else []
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
