"""Scenes to fit the papers' gate on: labelled heads before drawn walls and clutter, through cameras of every tint."""

import cmath

import cv2
import numpy as np
from numpy.random import Generator

from recognition.arrays import Array, Image
from recognition.faces import Box, Face, Square
from recognition.images import Frame, to_jpeg
from recognition.picture import Picture
from training import distort
from training.corpus import Sample

SIDE = 320
FACE_SIDES = (75, 170)  # of the aligned square, in pixels
CAST = 0.09  # the spread of the logarithm of a camera's gain on red, and on blue


def wall(random: Generator) -> Array:
    """Pale paint, unevenly lit."""
    paint = random.uniform(110, 240) * np.exp(random.normal(0, 0.04, 3))
    return np.asarray(paint * np.exp(0.08 * distort.smooth_noise(random, 3, SIDE))[..., None], np.float32)


def room(random: Generator) -> Array:
    """Clutter in a few colours, of which some are as warm as wood or skin."""
    tints = np.exp(random.normal(0, 0.12, (8, 3)) + random.uniform(-0.1, 0.4, (8, 1)) * [-1, 0, 1])
    palette = np.repeat(tints, 32, axis=0) * np.linspace(15, 240, 256)[:, None]
    tones = cv2.resize(distort.clutter(random, int(random.integers(SIDE // 4, SIDE))), (SIDE, SIDE))
    return np.asarray(palette[tones], np.float32)


def _mask(square: Square, *ovals: tuple[complex, float, float]) -> Array:
    """Soft ovals, each as centre, width and height in sides of the square."""
    mask, side = np.zeros((SIDE, SIDE), np.uint8), abs(square.side)
    for offset, width, height in ovals:
        centre = square.part(1, offset).centre
        oval = (centre.real, centre.imag), (width * side, height * side), np.degrees(cmath.phase(square.side))
        cv2.ellipse(mask, oval, (255,), cv2.FILLED)
    return np.asarray(cv2.blur(mask, (3, 3))[..., None] / np.float32(255))


def _framing(own: Square, random: Generator) -> Square:
    """A view in which this face is near the middle and nearly upright."""
    side = cmath.rect(random.uniform(*FACE_SIDES), random.normal(0, 0.08))
    centre = complex(*random.uniform(0.4, 0.6, 2)) * SIDE
    return Square(own.centre + ((0.5 + 0.5j) * SIDE - centre) * own.side / side, own.side * SIDE / side)


def _seen(sample: Sample, view: Square) -> tuple[Array, list[Face]]:
    faces = []
    for face in sample.faces:
        middle = (0.5 + 0.5j + (face.box.centre - view.centre) / view.side) * SIDE
        box = face.box.scaled(SIDE / abs(view.side))
        faces.append(Face(Box.around(middle, box.width, box.height), view.from_picture(face.landmarks) * SIDE))
    return sample.picture.cut(view, SIDE).astype(np.float32), faces


def _lamp(square: Square, random: Generator) -> Array:
    corners = np.array([[0, 0], [1, 0], [0, 1]], np.float32)
    placing = cv2.getAffineTransform(corners * 64, square.to_picture(corners).astype(np.float32))
    light = cv2.warpAffine(distort.shading(random, 64), placing, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(light[..., None] ** random.uniform(0, 0.8))


def filmed(image: Array, random: Generator) -> Picture:
    """Paler colours than a press photo has, a colour cast, blur, noise and JPEG."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)[..., None]
    gains = np.exp(random.normal(0, CAST, 3) * [1, 0, 1]).astype(np.float32)
    tinted = (grey + (image - grey) * random.uniform(0.4, 1.1)) * gains
    soft = cv2.GaussianBlur(tinted, (0, 0), random.uniform(0.3, 1.2))
    noisy = soft + random.standard_normal((SIDE, SIDE, 1), np.float32) * random.uniform(0, 4)
    pixels: Image = np.clip(noisy, 0, 255).astype(np.uint8)
    return Picture.of(Frame(to_jpeg(pixels, int(random.integers(60, 95)))).level())


def with_sitter(sample: Sample, random: Generator, behind: Array | None) -> tuple[Picture, list[Face]]:
    """The head on drawn shoulders, perhaps against the light. With nothing `behind`, the photo's own scene stays."""
    whole = Square(sample.picture.box.centre, sample.picture.width)
    photo, faces = _seen(sample, whole if behind is None else _framing(sample.faces[0].square, random))
    square = faces[0].square
    photo *= _lamp(square, random) * min(random.uniform(0.3, 1.5), 1.1)
    if behind is None:
        return filmed(photo, random), faces
    aside = -0.3 * faces[0].turn  # a head lies behind its face
    head = _mask(square, (aside - 0.03j, 0.84, 1.3), (aside + 0.5j, 0.5, 0.7))
    shoulders = _mask(square, (aside + 1.6j, 2.2, 1.9))
    shirt = room(random)[::-1] if random.random() < 0.3 else wall(random) * random.uniform(0.1, 1)
    behind = behind + (shirt - behind) * shoulders
    return filmed(behind + (photo - behind) * head, random), faces[:1]


def without_a_face(sample: Sample, random: Generator) -> Picture:
    """Drawn clutter, or a photo at any angle with its faces painted out, for real hair, hands, cloth and rooms."""
    if random.random() < 0.3:
        return filmed(room(random), random)
    image = sample.picture.level().copy()
    for face in sample.faces:
        image[face.box.slices] = random.integers(30, 200) * np.exp(random.normal(0, 0.1, 3))
    turned = np.rot90(cv2.resize(image, (SIDE, SIDE)), int(random.integers(4)))
    return filmed(np.ascontiguousarray(turned, np.float32), random)
