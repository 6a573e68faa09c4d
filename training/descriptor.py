"""Train the descriptor network to give SFace's vector for a face, however badly it is lit or filmed."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from recognition.descriptors.network import DROP, EXTENT, SIZE
from training import corpus, distort, learning
from training.compose import STORED_SIZE
from training.distort import per_image, sometimes
from training.learning import Residual, layer

BATCH = 128
OVERLAYS = 2000  # shadings, and as many pairs of spectacles, drawn once and reused
FIRST_MIX, SECOND_MIX = {"real": 19, "common": 109, "rare": 0}, {"real": 12, "common": 66, "rare": 50}
SECOND_PHASE = 8500  # the step from which the network is also taught to tell similar faces apart
RIVALS, TEMPERATURE, CONTRAST_WEIGHT = 2048, 0.08, 0.1


def build() -> nn.Module:
    return nn.Sequential(
        *(layer(1, 32, 2), layer(32, 64, 2), Residual(64)),
        *(layer(64, 128, 2), Residual(128), layer(128, 256, 2), Residual(256)),
        *(nn.Flatten(), nn.Linear(256 * (SIZE // 16) ** 2, 128, bias=False), nn.BatchNorm1d(128)),
    )


def load(pattern: str) -> tuple[Tensor, Tensor]:
    shards = [np.load(path) for path in sorted(corpus.WORK.glob(pattern))]
    faces, vectors = (
        torch.from_numpy(np.concatenate([shard[key] for shard in shards])) for key in ("faces", "vectors")
    )
    return faces[:, None], vectors


class Examples:
    def __init__(self) -> None:
        self.kinds = {kind: load(f"faces-{kind}*.npz") for kind in FIRST_MIX}
        random = np.random.default_rng(0)
        self.shadings, self.spectacles = (
            torch.from_numpy(np.array([make(random, STORED_SIZE) for _ in range(OVERLAYS)]))[:, None]
            for make in (distort.shading, distort.spectacles)
        )

    def draw(self, mix: dict[str, int]) -> tuple[Tensor, Tensor]:
        rows = {kind: torch.randint(len(self.kinds[kind][0]), (count,)) for kind, count in mix.items()}
        faces, vectors = (torch.cat([self.kinds[kind][part][rows[kind]] for kind in mix]) for part in (0, 1))
        return faces, vectors

    def rivals(self) -> Tensor:
        return torch.cat(
            [self.kinds[kind][1][torch.randint(len(self.kinds[kind][1]), (RIVALS,))] for kind in ("common", "rare")]
        )

    def batch(self, mix: dict[str, int]) -> tuple[Tensor, Tensor]:
        faces, vectors = self.draw(mix)
        faces = faces / 255
        cover = self.spectacles[torch.randint(OVERLAYS, (BATCH,))] * sometimes(faces, 0.15) * per_image(faces, 0.5, 1)
        faces = torch.lerp(faces, per_image(faces, 0, 0.9) ** 2, cover)
        faces = faces * torch.lerp(
            torch.ones(1), self.shadings[torch.randint(OVERLAYS, (BATCH,))], sometimes(faces, 0.5)
        )
        placing = torch.tensor([[EXTENT, 0, 0], [0, EXTENT, 2 * DROP]]) + torch.randn(BATCH, 2, 3) * 0.018
        # SFace gives a face and its mirror image nearly the same vector, so one label serves both.
        placing[torch.rand(BATCH) < 0.5, 0] *= -1
        grid = functional.affine_grid(placing, [BATCH, 1, SIZE, SIZE], align_corners=False)
        faces = functional.grid_sample(faces, grid, padding_mode="border", align_corners=False)
        return distort.standardised(distort.through_a_camera(faces)), vectors


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("--steps", type=int, default=22_000)
    options = parser.parse_args()
    torch.manual_seed(0)
    net, examples = build(), Examples()

    def loss_at(step: int) -> Tensor:
        faces, vectors = examples.batch(FIRST_MIX if step < SECOND_PHASE else SECOND_MIX)
        answers = functional.normalize(learning.run(net, faces))
        agreement = (answers * vectors).sum(1, keepdim=True)
        if step < SECOND_PHASE:
            return 1 - agreement.mean()
        # Copying alone pulls unsure answers toward the average of a group, where strangers look alike.
        contrast = -(torch.cat([agreement, answers @ examples.rivals().T], 1) / TEMPERATURE).log_softmax(1)[:, 0]
        return 1 - agreement.mean() + CONTRAST_WEIGHT * contrast.mean()

    learning.train("descriptor", net, loss_at, options.steps, rate=2e-3)
    learning.export("descriptor", net, SIZE, {0: "faces"})


if __name__ == "__main__":
    main()
