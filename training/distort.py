"""What heads, rooms and cameras do to a picture of a face."""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from recognition.arrays import Array, Image
from recognition.faces import STANDARD_LANDMARKS


def smooth_noise(random: Generator, cells: int, size: int) -> Array:
    return cv2.resize(random.standard_normal((cells, cells), np.float32), (size, size), interpolation=cv2.INTER_CUBIC)


def depth(size: int) -> Array:
    """A rough relief of an aligned face, in sides of its square: a dome, a nose and two eye sockets."""
    y, x = (np.mgrid[:size, :size].astype(np.float32) + 0.5) / size

    def bump(centre_x: float, centre_y: float, width: float, height: float) -> Array:
        return np.asarray(np.exp(-(((x - centre_x) / width) ** 2) - ((y - centre_y) / height) ** 2))

    sockets = bump(0.34, 0.46, 0.11, 0.06) + bump(0.66, 0.46, 0.11, 0.06)
    return np.asarray(0.4 * bump(0.5, 0.58, 0.4, 0.75) + 0.1 * bump(0.5, 0.61, 0.07, 0.11) - 0.04 * sockets)


def shading(random: Generator, size: int) -> Array:
    """The light that one lamp, anywhere in front or beside, casts on that relief."""
    down, across = np.gradient(depth(size) * size)
    lamp = np.array([random.normal(0, 1), random.normal(-0.2, 0.7), random.uniform(0.1, 1)])
    lit = np.maximum((lamp[2] - across * lamp[0] - down * lamp[1]) / np.sqrt(1 + across**2 + down**2), 0)
    light: Array = lit / np.linalg.norm(lamp) + random.uniform(0.15, 1.2)
    return np.asarray(light / light[size // 4 : -size // 4, size // 4 : -size // 4].mean(), np.float32)


def spectacles(random: Generator, size: int) -> Array:
    """How much of each pixel of an aligned face a pair of frames covers."""
    canvas = np.zeros((224, 224), np.uint8)
    thickness = int(random.integers(1, 6))
    angles = np.linspace(0, 2 * np.pi, 40)
    corner = random.uniform(0.45, 1)
    outline = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.sign(outline) * np.abs(outline) ** corner * [random.uniform(25, 31), random.uniform(13, 22)]
    eyes = STANDARD_LANDMARKS[:2] * 224 + [random.normal(0, 2), random.uniform(0, 9)]
    for eye, outward in zip(eyes, (-1, 1), strict=True):
        reach = outline[0, 0] * outward
        bridge = [eye + [-reach, -4], eyes.mean(axis=0) - [0, 7]]
        arm = [eye + [reach, -4], eye + [reach + 22 * outward, -8]]
        lines = [np.array(line).astype(np.int32) for line in (eye + outline, bridge, arm)]
        cv2.polylines(canvas, lines, False, (255,), thickness, cv2.LINE_AA)
    return cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA).astype(np.float32) / 255


def clutter(random: Generator, size: int) -> Image:
    """Overlapping blocks, discs and strokes: the edges of a room, without a face."""
    canvas = np.full((size, size), random.integers(256), np.uint8)
    for _ in range(random.integers(20, 500)):
        x, y = random.integers(size, size=2).tolist()
        width, height = (2 / random.uniform(0.02, 1, 2)).astype(int).tolist()
        tone, kind = (int(random.integers(256)),), random.integers(4)
        if kind == 0:
            cv2.rectangle(canvas, (x, y), (x + 2 * width, y + 2 * height), tone, int(random.choice([-1, -1, 1, 2])))
        elif kind == 1:
            cv2.ellipse(canvas, (x, y), (width, height), random.uniform(0, 180), 0, 360, tone, -1, cv2.LINE_AA)
        elif kind == 2:
            end = (x + int(random.integers(-60, 60)), y + int(random.integers(-60, 60)))
            cv2.line(canvas, (x, y), end, tone, int(random.integers(1, 5)), cv2.LINE_AA)
        else:
            text = "".join(map(chr, random.integers(40, 122, 4)))
            cv2.putText(canvas, text, (x, y), 0, random.uniform(0.3, 1.5), tone, int(random.integers(1, 3)))
    return cv2.GaussianBlur(canvas, (0, 0), random.uniform(0.4, 1.5))


def per_image(batch: Tensor, low: float, high: float) -> Tensor:
    return torch.empty(len(batch), 1, 1, 1).uniform_(low, high)


def sometimes(batch: Tensor, chance: float) -> Tensor:
    return (per_image(batch, 0, 1) < chance).float()


def through_a_camera(batch: Tensor, softest: float = 0.45) -> Tensor:
    """Uneven light, exposure that may clip, gamma, glare, blur and noise, on a (n, 1, h, w) batch from 0 to 1."""
    size = batch.shape[-2:]
    uneven = functional.interpolate(torch.randn(len(batch), 1, 3, 3), size, mode="bilinear", align_corners=True)
    exposure = torch.exp(per_image(batch, -1.2, 0.75) * sometimes(batch, 0.6))
    batch = (batch * torch.exp(uneven * per_image(batch, 0, 0.4)) * exposure).clamp(1e-3, 1)
    batch = torch.exp(batch.log() * torch.exp(per_image(batch, -0.5, 0.5)))
    batch = torch.lerp(batch, torch.ones(1), per_image(batch, 0, 0.4) * sometimes(batch, 0.25))
    shrunk = functional.interpolate(batch, scale_factor=float(torch.empty(1).uniform_(softest, 0.9)), mode="bilinear")
    soft = functional.interpolate(shrunk, size, mode="bilinear")
    batch = torch.lerp(batch, soft, sometimes(batch, 0.3) - sometimes(batch, 0.2) * per_image(batch, 0, 1))
    return (batch + torch.randn_like(batch) * per_image(batch, 0, 0.15) ** 2).clamp(0, 1)


def standardised(batch: Tensor) -> Tensor:
    """`recognition.arrays.standardised` for a batch from 0 to 1."""
    spread, mean = torch.std_mean(batch, (1, 2, 3), keepdim=True)
    return (batch - mean) / (spread + 1 / 255)
