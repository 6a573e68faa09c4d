"""Train the verifier: a copy of the landmark regression, taught to refuse what both the template and it accept."""

import cmath
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from numpy.random import Generator
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional
from tqdm import trange

from recognition.arrays import Image
from recognition.faces import Square
from recognition.finders.landmarks import EXTENT, SIZE, LandmarkRegression
from recognition.finders.learned_template import LearnedTemplate
from recognition.network import ASSETS
from recognition.picture import Picture
from training import corpus, distort, learning
from training.landmarks import cut_off, is_near
from training.template import Scenes, everyday_photos

FACES, OTHERS = 48, 48  # crops in a batch, with a face and without
SEARCHED_PICTURES = 5000
PROPOSALS = 20  # from each picture
MIN_TEMPLATE_ODDS = -2.5
MIN_CONFIDENCE = 0.05
JITTER = 0.04  # in sides of the square
STRIDES = (2, 2, 1, 2, 1, 2)


def build() -> nn.Module:
    """The shipped regression, of whose outputs only the first is kept: whether there is a face."""
    stored = onnx.load(str(ASSETS / "landmarks.onnx")).graph
    values = {each.name: torch.tensor(numpy_helper.to_array(each)).float() for each in stored.initializer}
    pairs = [
        [values[f"{name}16"] for name in node.input[1:]] for node in stored.node if node.op_type in ("Conv", "Gemm")
    ]
    *convolutions, hidden, last = pairs

    def holding(module: nn.Module, weight: Tensor, bias: Tensor) -> nn.Module:
        module.load_state_dict({"weight": weight, "bias": bias})
        return module

    net = nn.Sequential()
    for (weight, bias), stride in zip(convolutions, STRIDES, strict=True):
        net.extend([holding(nn.Conv2d(weight.shape[1], len(weight), 3, stride, 1), weight, bias), nn.ReLU()])
    net.extend([nn.Flatten(), holding(nn.Linear(*hidden[0].shape[::-1]), *hidden), nn.ReLU()])
    return net.append(holding(nn.Linear(len(hidden[0]), 1), last[0][:1], last[1][:1]))


def mistakes(scenes: Scenes, random: Generator) -> Iterator[tuple[Picture, Square]]:
    """Where the regression settles with no upright face there, in clutter and in photos turned all four ways."""
    template, regression = LearnedTemplate(), LandmarkRegression()
    for _ in trange(SEARCHED_PICTURES, desc="mistakes", mininterval=30):
        sample, _, _ = scenes.draw_subject(random)
        picture, faces = sample.picture, sample.faces
        if random.random() < 0.15:
            picture, faces = scenes.clutter[random.integers(len(scenes.clutter))], []
        elif turns := int(random.integers(4)):
            picture, faces = Picture.of(np.ascontiguousarray(np.rot90(picture.level(), turns))), []
        for square in template.propose(picture, picture.box, random.uniform(22, 44), MIN_TEMPLATE_ODDS)[:PROPOSALS]:
            found = regression.fit(picture, square)
            if found.confidence > MIN_CONFIDENCE:
                square = regression.fit(picture, found.square).square
                if not any(is_near(square, face.square) for face in faces):
                    yield picture, square


def jittered(picture: Picture, square: Square, random: Generator) -> Image:
    across, down, size, tilt = random.normal(0, JITTER, 4)
    moved = Square(square.part(1, complex(across, down)).centre, square.side * cmath.exp(complex(size, tilt) * 2))
    crop = picture.cut(moved.part(EXTENT), SIZE, grey=True)
    return cv2.flip(crop, 1) if random.random() < 0.5 else crop


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("--steps", type=int, default=2500)
    parser.add_argument("--fairface", type=Path, metavar="DATA", help="also learn from FairFace, in this folder")
    options = parser.parse_args()
    net = build()
    press = [sample for sample in corpus.load() if not sample.held_out]
    scenes = Scenes(press, everyday_photos(options.fairface) if options.fairface else [])
    others = list(mistakes(scenes, np.random.default_rng(0)))
    print(f"{len(others)} mistakes")
    weights = np.ones(len(others))

    def loss_at(step: int) -> Tensor:
        random = np.random.default_rng(step)
        faces = [(sample.picture, square) for sample, square, _ in (scenes.draw_subject(random) for _ in range(FACES))]
        # Mistakes that still fool the network come up more often.
        drawn = random.integers(len(others), size=(OTHERS, 3))
        chosen = drawn[np.arange(OTHERS), (weights[drawn] * random.random(drawn.shape)).argmax(axis=1)]
        crops = [jittered(picture, square, random) for picture, square in faces + [others[index] for index in chosen]]
        batch = distort.through_a_camera(torch.from_numpy(np.array(crops))[:, None] / 255, softest=0.5)
        log_odds = learning.run(net, distort.standardised(cut_off(batch)))[:, 0]
        false_alarms = functional.softplus(log_odds[FACES:])
        weights[chosen] = false_alarms.detach().numpy() + 1e-3
        return functional.softplus(-log_odds[:FACES]).mean() + false_alarms.mean()

    learning.train("verifier", net, loss_at, options.steps, rate=5e-4)
    learning.export("verifier", net, SIZE, {0: "faces"})


if __name__ == "__main__":
    main()
