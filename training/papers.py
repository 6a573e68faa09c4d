"""Fit the skin models and the average eyes and face that the two papers' finders use. Run `training.gate` next."""

from pathlib import Path

import numpy as np
from sklearn.mixture import GaussianMixture

from recognition.arrays import Array, standardised
from recognition.faces import FEATURES_DROP
from recognition.finders import average_face
from recognition.finders.average_face import EYES_DROP, EYES_HEIGHT, EYES_WIDTH, FACE_SIZE
from recognition.finders.skin import chrominance
from recognition.network import ASSETS
from training import corpus
from training.corpus import Sample

FRONTAL = 0.1  # eye distances of turn
LABELLED_SHARE = 0.1  # labelled pixels are far redder than faces before a webcam, so fewer of them are used
COLOUR_CAST = 3  # the spread that a camera's white balance adds
COLOURS = 200_000  # drawn from them all, to fit on
PUBLISHED_MEAN = np.array([117.4316, 148.5599])  # Cb and Cr, from paper 2


def labelled_skin(path: Path) -> Array:
    rows = np.loadtxt(path, int, delimiter=",", skiprows=1)
    rows = rows[rows[:, 3] == 1]
    return np.repeat(chrominance(rows[None, :, :3].astype(np.uint8))[0], rows[:, 4], axis=0)


def face_skin(samples: list[Sample]) -> Array:
    patches = [sample.picture.cut(sample.faces[0].square.part(0.44, FEATURES_DROP), 12)[3:9] for sample in samples]
    colours = chrominance(np.vstack(patches)).reshape(-1, 2)
    # Press photos are saturated. A paler copy, centred on paper 2's mean, stands for ordinary cameras.
    paler = 128 + (colours - 128.0) * (PUBLISHED_MEAN - 128) / (colours.mean(axis=0) - 128)
    return np.vstack([colours, paler, paler])


def gaussians(name: str, colours: Array, count: int) -> dict[str, Array]:
    """With one Gaussian, this is equation 3 of paper 1."""
    mixture = GaussianMixture(count, reg_covar=COLOUR_CAST**2, random_state=0).fit(colours)
    return {f"{name}_{part}": getattr(mixture, f"{part}_") for part in ("weights", "means", "covariances")}


def templates(samples: list[Sample]) -> dict[str, Array]:
    trim = round(46 * (1 - EYES_HEIGHT / EYES_WIDTH) / 2)
    crops: dict[str, list[Array]] = {"eyes": [], "face": [], "appearance": []}
    for sample in samples:
        picture, square = sample.picture, sample.faces[0].square
        crops["eyes"].append(
            standardised(picture.cut(square.part(EYES_WIDTH, EYES_DROP * 1j), 46, grey=True)[trim:-trim])
        )
        crops["face"].append(standardised(picture.cut(average_face.inner_face(square), FACE_SIZE, grey=True)))
        crops["appearance"].append(average_face.appearance(picture, square))
    means = {name: np.mean(images, axis=0) for name, images in crops.items()}
    return {name: (mean + mean[:, ::-1]) / 2 for name, mean in means.items()}


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("skin_pixels", type=Path, help="CSV of blue, green, red, is_skin, count")
    labelled = labelled_skin(parser.parse_args().skin_pixels)
    samples = corpus.load()
    frontal = [sample for sample in samples if abs(sample.faces[0].turn) <= FRONTAL]
    random, on_faces = np.random.default_rng(0), face_skin(samples)
    colours = np.vstack([random.choice(on_faces, COLOURS), random.choice(labelled, round(COLOURS * LABELLED_SHARE))])
    arrays = gaussians("gaussian", colours, 1) | gaussians("mixture", colours, 3) | templates(frontal)
    np.savez(ASSETS / "papers.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
