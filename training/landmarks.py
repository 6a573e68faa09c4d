"""Train the landmark regression, and teach it to refuse what the template mistakes for a face."""

import cmath

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm

from recognition.arrays import Array, Image
from recognition.faces import STANDARD_LANDMARKS, Square
from recognition.finders.landmarks import EXTENT, OUTPUT_SCALE, SIZE
from recognition.finders.learned_template import LearnedTemplate
from recognition.picture import Picture
from training import corpus, distort, learning
from training.corpus import Sample
from training.distort import per_image, sometimes
from training.label import MIRRORED_ORDER
from training.learning import layer

FACES, OTHERS = 80, 48  # crops in a batch, with a face and without
SHADINGS = 1000  # drawn once and reused


def build() -> nn.Module:
    return nn.Sequential(
        *(layer(1, 16, 2), layer(16, 32, 2), layer(32, 32), layer(32, 64, 2), layer(64, 64), layer(64, 96, 2)),
        *(nn.Flatten(), nn.Linear(96 * (SIZE // 16) ** 2, 128), nn.ReLU(), nn.Linear(128, 11)),
    )


def mistakes(samples: list[Sample], random: Generator) -> Array:
    """Crops that the template proposes, far from any face, in photos, photos upside down and clutter."""
    template = LearnedTemplate()
    crops = []
    for sample in tqdm(samples, desc="mistakes", mininterval=30):
        inverted = Picture.of(cv2.flip(sample.picture.level(), 0))
        for picture in (sample.picture, inverted, Picture.of(distort.clutter(random, 200))):
            faces = sample.faces if picture is sample.picture else []
            for square in template.propose(picture, picture.box, random.uniform(24, 40), min_odds=-2)[:8]:
                if not any(is_near(square, face.square) for face in faces):
                    crops.append(picture.cut(square.part(EXTENT), SIZE, grey=True))
    return np.array(crops)


def is_near(square: Square, face: Square) -> bool:
    return abs((square.centre - face.centre) / face.side) < 0.4 and 0.5 < abs(square.side / face.side) < 2


def example(sample: Sample, random: Generator) -> tuple[Image, Array]:
    """A face seen through a square that is a little wrong, and where its landmarks are in that square."""
    clear = [face for face in sample.faces if face.confidence > 0.7 and face.box.width > 35] or sample.faces[:1]
    face = clear[random.integers(len(clear))]
    error = random.normal(0, random.uniform(0.01, 0.1), 4)
    square = Square(
        face.square.part(1, complex(*error[:2])).centre,
        face.square.side * cmath.exp(complex(1.4 * error[2], 2 * error[3])),
    )
    crop, landmarks = sample.picture.cut(square.part(EXTENT), SIZE, grey=True), square.from_picture(face.landmarks)
    if random.random() < 0.5:
        crop, landmarks = cv2.flip(crop, 1), landmarks[MIRRORED_ORDER] * [-1, 1] + [1, 0]
    if random.random() < 0.15:  # a hand, a cup, a microphone
        x, y, width, height = random.integers([0, 0, 3, 3], [SIZE, SIZE, 10, 10]).tolist()
        cv2.ellipse(crop, (x, y), (width, height), 0, 0, 360, (int(random.integers(256)),), -1)
    return crop, (landmarks - STANDARD_LANDMARKS) / OUTPUT_SCALE


def cut_off(batch: Tensor) -> Tensor:
    """Blacken some margins, as where a face meets the edge of the picture."""
    along = (torch.arange(SIZE) + 0.5) / SIZE
    for distance in (along, 1 - along, along[:, None], 1 - along[:, None]):
        batch = batch * (distance > per_image(batch, 0, 0.25) * sometimes(batch, 0.08))
    return batch


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("--steps", type=int, default=20_000)
    options = parser.parse_args()
    torch.manual_seed(0)
    samples = [sample for sample in corpus.load() if not sample.held_out]
    random = np.random.default_rng(0)
    net, others = build(), mistakes(samples, random)
    shadings = torch.from_numpy(np.array([distort.shading(random, SIZE) for _ in range(SHADINGS)]))[:, None]
    weights = np.ones(len(others))

    def loss_at(step: int) -> Tensor:
        random = np.random.default_rng(step)
        crops, targets = zip(
            *(example(samples[i], random) for i in random.integers(len(samples), size=FACES)), strict=True
        )
        # Mistakes that still fool the network come up more often.
        drawn = random.integers(len(others), size=(OTHERS, 4))
        chosen = drawn[np.arange(OTHERS), (weights[drawn] * random.random(drawn.shape)).argmax(axis=1)]
        batch = torch.from_numpy(np.concatenate([crops, others[chosen]]))[:, None] / 255
        batch = batch * torch.lerp(
            torch.ones(1), shadings[torch.randint(SHADINGS, (len(batch),))], sometimes(batch, 0.3)
        )
        output = learning.run(net, distort.standardised(cut_off(distort.through_a_camera(batch, softest=0.5))))
        false_alarms = functional.softplus(output[FACES:, 0])
        weights[chosen] = false_alarms.detach().numpy() + 1e-3
        placing = (output[:FACES, 1:] - torch.from_numpy(np.array(targets)).flatten(1)).abs().mean()
        return 3 * placing + functional.softplus(-output[:FACES, 0]).mean() + false_alarms.mean()

    learning.train("landmarks", net, loss_at, options.steps, rate=3e-3)
    learning.export("landmarks", net, SIZE, {0: "faces"})


if __name__ == "__main__":
    main()
