"""Train the learned dynamic template on small scenes of faces and clutter."""

import cmath
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from recognition.arrays import Array, Image
from recognition.faces import Box, Face, Square
from recognition.finders.learned_template import SIDE, STRIDE, local_contrast
from recognition.picture import Picture
from recognition.weights import YUNET
from training import corpus, distort, learning
from training.corpus import Sample
from training.label import MIRRORED_ORDER, fairface_samples
from training.learning import layer

SCENE = 64
BATCH = 64
EASY_STEPS = 2000
FACE, IGNORED, NO_FACE = 1, -1, 0
MIN_CONFIDENCE = 0.75  # of a label that is learnt from
# Press photos are nearly all of adults who face the camera, so other faces get a fixed share of the scenes.
PRESS_SHARE, EVERYDAY_SHARE, TURNED_SHARE = 0.55, 0.2, 0.25
MIN_TURN, PROFILE_TURN = 0.3, 0.7  # eye distances
_ROWS, _COLUMNS = np.mgrid[: SCENE // STRIDE, : SCENE // STRIDE]
_CELLS = (_COLUMNS + 1j * _ROWS) * STRIDE


def build() -> nn.Module:
    return nn.Sequential(
        layer(1, 16, 2), layer(16, 16, 2), layer(16, 24), layer(24, 24), layer(24, 32), nn.Conv2d(32, 5, 1)
    )


def everyday_photos(data: Path) -> list[Sample]:
    return fairface_samples(data, str(YUNET.path_in(data / "weights")))


def mirrored(sample: Sample) -> Sample:
    width = sample.picture.width
    faces = [
        Face(
            Box.around(width - face.box.centre.conjugate(), face.box.width, face.box.height),
            face.landmarks[MIRRORED_ORDER] * [-1, 1] + [width, 0],
            face.confidence,
        )
        for face in sample.faces
    ]
    return Sample(sample.person, Picture.of(cv2.flip(sample.picture.level(), 1)), faces)


def clear_faces(samples: list[Sample]) -> list[tuple[Sample, Square, float]]:
    """Each face that is worth a scene: its photo, its square and how far it is turned."""
    return [
        (sample, face.square, abs(face.turn))
        for sample in samples
        for face in sample.faces
        if face.confidence > MIN_CONFIDENCE and face.box.overlap(sample.picture.box) > 0.75
    ]


class Scenes:
    def __init__(self, press: list[Sample], everyday: list[Sample]) -> None:
        press = press + [mirrored(each) for each in press if any(abs(face.turn) > MIN_TURN for face in each.faces)]
        everyday = everyday + [mirrored(each) for each in everyday]
        self.samples = press + everyday
        self.subjects = clear_faces(self.samples)
        is_press = np.arange(len(self.subjects)) < len(clear_faces(press))
        turns = np.array([turn for _, _, turn in self.subjects])
        turned = (turns > MIN_TURN) * np.minimum(turns, PROFILE_TURN) ** 3
        kinds = ((is_press, PRESS_SHARE), (~is_press, EVERYDAY_SHARE), (turned, TURNED_SHARE))
        chances = np.sum([share * weights / max(weights.sum(), 1) for weights, share in kinds], axis=0)
        self.cumulative = np.cumsum(chances) / chances.sum()
        random = np.random.default_rng(0)
        self.clutter = [Picture.of(distort.clutter(random, 200)) for _ in range(1500)]
        mask = np.pad(np.full((200, 200), 255, np.uint8), 25)
        self.mask = Picture.of(cv2.GaussianBlur(mask, (0, 0), 8))

    def draw_subject(self, random: Generator) -> tuple[Sample, Square, float]:
        return self.subjects[np.searchsorted(self.cumulative, random.random())]

    def backdrop(self, random: Generator) -> Image:
        """Clutter, or a photo upside down: real textures, and no face to be found."""
        if random.random() < 0.4:
            picture, turn = self.clutter[random.integers(len(self.clutter))], 1j ** int(random.integers(4))
        else:
            picture, turn = (
                self.samples[random.integers(len(self.samples))].picture,
                cmath.rect(-1, random.normal(0, 0.4)),
            )
        side = random.uniform(50, 180)
        centre = complex(*random.uniform(side / 2, picture.width - side / 2, 2))
        return picture.cut(Square(centre, side * turn), SCENE, grey=True)

    def scene(self, random: Generator) -> tuple[Image, Array]:
        """A picture, and for each cell its label and the offset, size and tilt of its face."""
        sample, subject, _ = self.draw_subject(random)
        side = SIDE * np.exp(random.uniform(-0.3, 0.3) if random.random() < 0.75 else random.uniform(0.3, 2))
        span = subject.side * cmath.rect(SCENE / side, np.clip(random.normal(0, 0.3), -0.8, 0.8))
        view = Square(subject.centre + span * complex(*random.uniform(-0.42, 0.42, 2)), span)
        share = self.mask.cut(
            Square(view.centre * 250 / sample.picture.width, span * 250 / sample.picture.width), SCENE, grey=True
        )
        alpha = share.astype(np.float32) / 255
        image = cv2.blendLinear(sample.picture.cut(view, SCENE, grey=True), self.backdrop(random), alpha, 1 - alpha)
        targets = np.zeros((5, *_CELLS.shape), np.float32)
        for face in sample.faces:
            offsets = ((face.square.centre - view.centre) / span + 0.5 + 0.5j) * SCENE - _CELLS
            shape = cmath.log(face.square.side / span * SCENE / SIDE)
            if abs(shape.real) < 0.7:
                targets[0][np.abs(offsets) < 8] = IGNORED
            if abs(shape.real) < 0.31 and face.confidence > MIN_CONFIDENCE:
                near = (np.abs(offsets) < 3.2) & (alpha[::STRIDE, ::STRIDE] > 0.8)
                for plane, value in enumerate(
                    [FACE, offsets.real / STRIDE, offsets.imag / STRIDE, shape.real, shape.imag]
                ):
                    np.copyto(targets[plane], value, where=near, casting="unsafe")
        return image, targets


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("--steps", type=int, default=9000)
    parser.add_argument("--fairface", type=Path, metavar="DATA", help="also learn from FairFace, in this folder")
    options = parser.parse_args()
    torch.manual_seed(0)
    press = [sample for sample in corpus.load() if not sample.held_out]
    net, scenes = build(), Scenes(press, everyday_photos(options.fairface) if options.fairface else [])

    def loss_at(step: int) -> Tensor:
        random = np.random.default_rng(step)
        images, planes = zip(*(scenes.scene(random) for _ in range(BATCH)), strict=True)
        filmed = distort.through_a_camera(torch.from_numpy(np.array(images))[:, None] / 255, softest=0.7) * 255
        batch = torch.from_numpy(np.array([local_contrast(image[0]) for image in filmed.numpy()]))[:, None]
        output = learning.run(net, batch).permute(0, 2, 3, 1)
        targets = torch.from_numpy(np.array(planes)).permute(0, 2, 3, 1)
        faces, others = targets[..., 0] == FACE, targets[..., 0] == NO_FACE
        misses = functional.softplus(-output[faces][:, 0]).mean()
        alarms = functional.softplus(output[others][:, 0])
        # Shown only its worst mistakes from the start, the network settles for even odds everywhere.
        progress = min(step / EASY_STEPS, 1)
        worst = round(len(alarms) ** (1 - progress) * (4 * BATCH) ** progress)
        false_alarms = alarms.topk(worst).values.mean() + alarms.mean()
        placing = ((output[faces] - targets[faces])[:, 1:].abs() * torch.tensor([0.3, 0.3, 1, 1])).sum(1).mean()
        return misses + false_alarms + placing

    learning.train("template", net, loss_at, options.steps, rate=5e-3)
    learning.export("template", net, SCENE, {2: "height", 3: "width"})


if __name__ == "__main__":
    main()
