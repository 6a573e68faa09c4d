"""Make faces of people who do not exist, by blending and reshaping real ones, and let SFace describe them.

A few thousand real people are too few to learn identity from; these stand in for the rest.
"""

import cv2
import numpy as np
import torch
from numpy.random import Generator
from tqdm import trange

from recognition.arrays import Array, Image
from recognition.faces import STANDARD_LANDMARKS, Square
from recognition.matching.projection import lda
from recognition.matching.scatter import Scatter
from training import corpus, distort
from training.label import MIRRORED_ORDER
from training.teacher import Teacher

SIZE = 112
STORED_SIZE = 75
SHARD = 20_000
BATCH = 8
SHARDS = {"common": 16, "rare": 4}
RARITY_POWER = 6
_ROWS, _COLUMNS = np.mgrid[:SIZE, :SIZE].astype(np.float32)
_RELIEF = distort.depth(SIZE) * SIZE
_AT_LANDMARKS = tuple((STANDARD_LANDMARKS * SIZE).astype(int).T[::-1])


class Composer:
    def __init__(self, teacher: Teacher) -> None:
        tiles, shapes, weights, labels = [], [], [], list[str]()
        samples = [sample for sample in corpus.load() if not sample.held_out]
        people = [sample.person for sample in samples]
        for sample in samples:
            for face in sample.faces:
                if face.confidence > 0.8 and face.box.width > 55 and face.box.overlap(sample.picture.box) > 0.9:
                    tile, shape = sample.picture.cut(face.square, SIZE), face.square.from_picture(face.landmarks)
                    tiles += [tile, cv2.flip(tile, 1)]
                    shapes += [shape, shape[MIRRORED_ORDER] * [-1, 1] + [1, 0]]
                    weights += [people.count(sample.person) ** -0.5] * 2
                    labels.append(sample.person if face is sample.faces[0] else str(len(labels)))
        self.tiles, self.shapes = np.array(tiles), np.array(shapes).reshape(-1, 10)
        self.cumulative = np.cumsum(weights) / sum(weights)
        self.vectors = np.vstack([teacher(self.tiles[i : i + BATCH]) for i in range(0, len(tiles), BATCH)])

        self.neighbours, remoteness = _neighbourhoods(teacher, self.tiles[::2], np.array(labels))
        rarity = np.multiply(weights, remoteness.repeat(2) ** RARITY_POWER)
        self.cumulative_rarity = np.cumsum(rarity) / rarity.sum()

    def compose(self, random: Generator, rare: bool) -> Image:
        """Press photos are mostly of older white men. `rare` favours other looks, and blends similar faces."""
        first = int(np.searchsorted(self.cumulative_rarity if rare else self.cumulative, random.random()))
        face = self.tiles[first]
        for _ in range(random.choice([0, 1, 2], p=[0.12, 0.63, 0.25])):
            other, share = self.tiles[self._partner(random, first, rare)], self._share(random)
            tone = np.divide(cv2.mean(face[40:100, 30:82])[:3], np.add(cv2.mean(other[40:100, 30:82])[:3], 1))
            face = cv2.blendLinear(face, cv2.transform(other, np.diag(tone)), 1 - share, share)
        return self._reshaped(random, face)

    def _partner(self, random: Generator, first: int, rare: bool) -> int:
        """Someone in a similar pose, so that the blend has no double edges, and often of similar looks."""
        choices = np.searchsorted(self.cumulative, random.random(150))
        if rare:
            choices = 2 * random.choice(self.neighbours[first // 2], 12) + random.integers(2, size=12)
        elif random.random() < 0.6:
            choices = choices[np.argsort(self.vectors[choices] @ self.vectors[first])[-20:]]
        choices = choices[choices // 2 != first // 2][-20:]
        return int(choices[np.square(self.shapes[choices] - self.shapes[first]).sum(axis=1).argmin()])

    @staticmethod
    def _share(random: Generator) -> Array:
        """How much of each pixel the partner gives: evenly, or by feature, and alike on both sides."""
        field = distort.smooth_noise(random, int(random.integers(3, 7)), SIZE)
        field = (field + field[:, ::-1]) * random.uniform(0, 3) + random.normal(0, 0.4)
        return np.asarray(1 / (1 + np.exp(-field)), np.float32)

    @staticmethod
    def _reshaped(random: Generator, face: Image) -> Image:
        """Different proportions and a slightly different pose, aligned again afterwards."""
        across, down = (distort.smooth_noise(random, int(random.integers(4, 8)), SIZE) for _ in range(2))
        amount = random.uniform(0.3, 1.5)
        x = _COLUMNS + (across - across[:, ::-1]) * amount + _RELIEF * random.normal(0, 0.15)
        y = _ROWS + (down + down[:, ::-1]) * amount + _RELIEF * random.normal(0, 0.18)
        drift = Square.of_landmarks(np.column_stack([x[_AT_LANDMARKS], y[_AT_LANDMARKS]]) + 0.5)
        source = ((x + 1j * y - drift.centre) / drift.side + (0.5 + 0.5j)) * SIZE
        maps = source.real.astype(np.float32), source.imag.astype(np.float32)
        return cv2.remap(face, *maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def _neighbourhoods(teacher: Teacher, tiles: Array, labels: Array) -> tuple[Array, Array]:
    """For each face, those that are most like it in looks, and how far off the last of them is."""
    looks = np.vstack([teacher.looks(tiles[i : i + BATCH]) for i in range(0, len(tiles), BATCH)])
    looks = (looks - looks.mean(axis=0)) / (looks.std(axis=0) + 1e-3)
    places = torch.from_numpy(looks @ lda(Scatter.of(looks, labels))[:, :8])
    distances, neighbours = (part.numpy() for part in torch.cdist(places, places).topk(100, largest=False))
    return neighbours[:, 1:], np.minimum(distances[:, -1], np.quantile(distances[:, -1], 0.95))


def stored(faces: Array) -> list[Image]:
    return [
        cv2.resize(cv2.cvtColor(face, cv2.COLOR_BGR2GRAY), (STORED_SIZE, STORED_SIZE), interpolation=cv2.INTER_AREA)
        for face in faces
    ]


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("sface", help="SFace's ONNX file")
    options = parser.parse_args()
    torch.set_num_threads(1)
    teacher = Teacher(options.sface)
    composer = Composer(teacher)
    np.savez(corpus.WORK / "faces-real.npz", faces=stored(composer.tiles), vectors=composer.vectors)
    for shard, kind in enumerate(kind for kind, count in SHARDS.items() for _ in range(count)):
        path = corpus.WORK / f"faces-{kind}-{shard:02}.npz"
        if not path.exists():
            random = np.random.default_rng(shard)
            faces, vectors = [], []
            for _ in trange(SHARD // BATCH, desc=path.name, mininterval=30):
                batch = np.array([composer.compose(random, kind == "rare") for _ in range(BATCH)])
                faces += stored(batch)
                vectors += list(teacher(batch))
            np.savez(path, faces=faces, vectors=vectors)


if __name__ == "__main__":
    main()
