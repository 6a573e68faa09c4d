"""Paper 2's finder: a skin mixture, a fuzzy adaptive threshold, and a template matched twice.

"Face recognition using skin color segmentation and template matching algorithms".
docs/papers.md lists the choices made where its formulas are not known.
"""

import cmath
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import STANDARD_LANDMARKS, Box, Face, Square
from recognition.finders import gate, skin
from recognition.finders.average_face import FACE_DROP, FACE_EXTENT, best_fits, settle
from recognition.finders.colour_cast import Correction, Corrections, paler, without_cast
from recognition.finders.paper_finder import PaperFinder
from recognition.picture import Picture
from recognition.trace import Trace

REFERENCE_WHITE = 95  # percentile of luminance
CLUSTERS, FUZZINESS = 3, 2
THRESHOLD_STEPS = 10
MAX_TILT = math.radians(25)
COARSE_REACH = 0.7  # face widths
COARSE_PLACES = 4
COARSE_SCALES = (0.55, 0.7, 0.88, 1.1)
EYE_DISTANCE = STANDARD_LANDMARKS[1, 0] - STANDARD_LANDMARKS[0, 0]


def compensate_light(image: Image) -> Image:
    """Scale the channels so that the brightest pixels are neutral, unless those are themselves skin."""
    luminance = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    white = np.array(cv2.mean(image, (luminance >= np.percentile(luminance, REFERENCE_WHITE)).astype(np.uint8))[:3]) + 1
    if skin.skin_mixture().distance((white - 1).astype(np.uint8)[None, None]).item() < 6:
        return image
    return cv2.transform(image, np.diag(np.clip(white.mean() / white, 0.85, 1.15) * min(255 / white.max(), 1.5)))


def fuzzy_centres(likelihood: Image) -> Array:
    """Fuzzy c-means over the grey levels (formulas 7 to 9): the centres of non-skin, doubtful and skin."""
    levels, counts = np.arange(256.0), np.bincount(likelihood.ravel(), minlength=256) + 1e-6
    centres = np.linspace(0, 255, CLUSTERS)
    for _ in range(20):
        closeness = (np.square(levels - centres[:, None]) + 1e-6) ** (-1 / (FUZZINESS - 1))
        weights = (closeness / closeness.sum(axis=0)) ** FUZZINESS * counts
        centres = weights @ levels / weights.sum(axis=1)
    return centres


def least_growth_threshold(likelihood: Image, centres: Array) -> float:
    """Lower the threshold step by step through the doubtful class, and stop where the skin region grows least."""
    thresholds = np.linspace(centres[1:].mean(), centres[:2].mean(), THRESHOLD_STEPS)
    areas = [np.count_nonzero(likelihood > threshold) for threshold in thresholds]
    return float(thresholds[np.diff(np.log1p(areas)).argmin() + 1])


def open_close_fill(mask: Image) -> Image:
    """Formulas 10 and 11, and hole filling."""
    opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, skin.KERNEL)
    return skin.fill_holes(cv2.morphologyEx(opened, cv2.MORPH_CLOSE, skin.KERNEL, iterations=2))


def centre_and_angle(box: Box, region: Image) -> Square:
    """A square at the region's centre, as wide as the region and tilted as its long axis is."""
    moments = cv2.moments(region, binaryImage=True)
    centre = complex(box.x + moments["m10"] / moments["m00"] + 0.5, box.y + moments["m01"] / moments["m00"] + 0.5)
    skew = complex(moments["mu02"] - moments["mu20"], -2 * moments["mu11"])
    width = 4 * math.sqrt(max(moments["mu20"] + moments["mu02"] - abs(skew), 2) / 2 / moments["m00"])
    angle = cmath.phase(skew) / 2
    return Square(centre, cmath.rect(width, angle if abs(angle) < MAX_TILT else 0))


def extract_eyes(picture: Picture, region: Square) -> list[Square]:
    """Faces as the likeliest pairs of small dark spots, side by side in the region's upper part, would place them."""
    size, view = 48, region.part(1.4, -0.2j)
    darkness = cv2.morphologyEx(picture.cut(view, size, grey=True), cv2.MORPH_BLACKHAT, np.ones((7, 7), np.uint8))
    smooth = cv2.GaussianBlur(darkness.astype(np.float32), (0, 0), 1.2)[:, 6:-6]
    rows, columns = np.nonzero((smooth == cv2.dilate(smooth, np.ones((5, 5), np.uint8))) & (smooth > 4))
    spots = sorted(zip(smooth[rows, columns], columns + 6.5, rows + 0.5, strict=True), reverse=True)[:6]
    squares = []
    for first, second in itertools.combinations(spots, 2):
        left, right = sorted(
            (complex(*spot[1:]) / size - (0.5 + 0.5j) for spot in (first, second)), key=lambda z: z.real
        )
        if 0.18 < abs(right - left) < 0.45 and abs(cmath.phase(right - left)) < MAX_TILT:
            between = Square(view.part(1, (left + right) / 2).centre, (right - left) * view.side / EYE_DISTANCE)
            squares.append(between.part(1, (0.5 - STANDARD_LANDMARKS[0, 1]) * 1j))
    return squares[:2]


def match_coarsely(picture: Picture, region: Square) -> list[Square]:
    """Adapt the template to the region's size and angle, and match it all over. The best few places go on."""
    sides = dict.fromkeys([region.side, abs(region.side)])
    adapted = [Square(region.centre, side * share / FACE_EXTENT) for side in sides for share in COARSE_SCALES]
    starts = [square.part(1, -FACE_DROP * 1j) for square in adapted] + extract_eyes(picture, region)
    return best_fits(picture, starts, COARSE_REACH)[:COARSE_PLACES]


CORRECTIONS = (compensate_light, without_cast, paler)


@dataclass(frozen=True)
class Segment:
    """What the paper's steps made of one skin region."""

    skin: Box
    square: Square
    pictures: dict[str, Image]

    def aligned(self, picture: Picture) -> Square:
        """The second, fine match."""
        return settle(picture, self.square)


def skin_mask(image: Image, foreground: Image | None) -> tuple[Image, Image]:
    """The likelihood of skin, and the cleaned mask."""
    likelihood = cv2.blur(skin.skin_mixture().likelihood(image), (3, 3))
    if foreground is not None:
        likelihood = cv2.bitwise_and(likelihood, foreground)
    threshold = least_growth_threshold(likelihood, fuzzy_centres(likelihood))
    return likelihood, open_close_fill((likelihood > threshold).astype(np.uint8) * 255)


def segment(picture: Picture, corrections: Iterable[Correction], foreground: Image | None = None) -> Iterator[Segment]:
    """The template's best places in each skin region."""
    scale, image = skin.working_copy(picture)
    for correct in corrections:
        likelihood, mask = skin_mask(correct(image), foreground)
        for box, pixels in skin.regions(mask):
            small = centre_and_angle(box, pixels)
            for square in match_coarsely(picture, Square(small.centre / scale, small.side / scale)):
                yield Segment(box.scaled(1 / scale), square, {"skin": likelihood, "mask": mask})


class SkinMixtureFinder(PaperFinder):
    corrections = CORRECTIONS

    def search(
        self, picture: Picture, corrections: Sequence[Correction], foreground: Image | None, trace: Trace | None = None
    ) -> list[Face]:
        faces = gate.confirm(picture, segment(picture, corrections, foreground))
        if trace:
            _, image = skin.working_copy(picture)
            trace.pictures["skin"], trace.pictures["mask"] = skin_mask(image, None)
            for face, found in reversed(faces.items()):
                eyes = Box.around(
                    complex(*face.landmarks[:2].mean(axis=0)), face.box.width * 0.68, face.box.width * 0.25
                )
                trace.pictures |= found.pictures
                trace.outlines += [("skin", found.skin), ("eyes", eyes), ("face", face.box)]
        return list(faces)

    def watch(self) -> "ColourWatcher":
        return ColourWatcher(self)


class ColourWatcher:
    """All that it keeps between frames is which correction suits the camera."""

    def __init__(self, finder: SkinMixtureFinder) -> None:
        self._finder = finder
        self._corrections = Corrections(CORRECTIONS)

    def see(self, frame: Picture, trace: Trace | None = None) -> list[Face]:
        faces = self._finder.search(frame, [self._corrections.current], None, trace)
        self._corrections.note(found_a_face=bool(faces))
        return faces

    def skip(self, frames: int) -> None:
        """Every frame is searched anyway."""

    def relearn(self) -> None:
        """There is no background model."""
