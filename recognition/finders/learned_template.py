"""Paper 1's dynamic template, learned: one small filter stack, slid over the picture at every size."""

import cmath
from functools import lru_cache

import cv2
import numpy as np

from recognition.arrays import Array, Image
from recognition.faces import Box, Square
from recognition.network import ASSETS, Network
from recognition.picture import Picture

STRIDE = 4
SIDE = 22  # the side of a face's square that the template expects, in pixels
SCALE_STEP = 1.5
GAP = 8


def local_contrast(image: Image) -> Array:
    """Each pixel against its surroundings, so that a face against the light looks like any other."""
    detail = image.astype(np.float32)
    detail -= cv2.blur(detail, (9, 9))
    detail /= cv2.blur(np.abs(detail), (15, 15)) + 3
    return detail


@lru_cache(maxsize=256)
def _pack(width: int, height: int) -> tuple[list[Box], tuple[int, int]]:
    """Place ever smaller copies on one sheet, so that one pass of the network covers them all."""
    places = [Box(0, 0, width, height)]
    x, y, row_height = 0, height + GAP, 0
    while min(size := (round(places[-1].width / SCALE_STEP), round(places[-1].height / SCALE_STEP))) >= SIDE * 0.7:
        if x + size[0] > width * 1.15 + GAP:
            x, y, row_height = 0, y + row_height + GAP, 0
        places.append(Box(x, y, *size))
        x, row_height = x + size[0] + GAP, max(row_height, size[1])
    return places, (int(max(p.y + p.height for p in places)), int(max(p.x + p.width for p in places)))


class LearnedTemplate:
    def __init__(self) -> None:
        self._network = Network(ASSETS / "template.onnx")

    def propose(self, picture: Picture, within: Box, smallest_side: float, min_odds: float = 0) -> list[Square]:
        """Squares that may hold a face, likeliest first. `min_odds` is a logarithm."""
        copy = picture.scaled(SIDE / SCALE_STEP**0.5 / smallest_side, grey=True, within=within)
        places, shape = _pack(copy.shape[1], copy.shape[0])
        sheet = np.zeros(shape, np.float32)
        for place in places:
            copy = cv2.resize(copy, (int(place.width), int(place.height)))
            sheet[place.slices] = local_contrast(copy)
        odds, across, down, log_size, tilt = self._network(sheet[None, None])[0]
        rows, columns = np.nonzero((odds > min_odds) & (odds == cv2.dilate(odds, np.ones((3, 3), np.uint8))))
        squares = []
        for cell in sorted(zip(rows, columns, strict=True), key=lambda cell: -odds[cell]):
            centre = complex(cell[1] + across[cell], cell[0] + down[cell]) * STRIDE
            for place in places:
                local = centre - complex(place.x, place.y)
                if 0 <= local.real < place.width and 0 <= local.imag < place.height:
                    zoom = within.width / place.width
                    side = SIDE * zoom * cmath.exp(complex(log_size[cell], tilt[cell]))
                    squares.append(Square(complex(within.x, within.y) + local * zoom, side))
        return squares
