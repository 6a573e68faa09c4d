"""Label a folder of people with YuNet's boxes and landmarks, for the other scripts to learn from."""

from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from recognition.arrays import Array, Image
from recognition.faces import Box
from recognition.picture import Picture
from training import corpus, fairface

MIRRORED_ORDER = [1, 0, 2, 4, 3]  # In a mirror image, the eyes change places, and so do the corners of the mouth.
SCALES = (0.7, 1.0)
SAME_FACE_OVERLAP = 0.6  # Boxes that overlap by more are of one face.
MIN_CONFIDENCE, MIN_CONFIDENCE_OF_SUBJECT = 0.4, 0.7  # of any face, and of the person whom a photo is of


def load_yunet(file: str) -> cv2.FaceDetectorYN:
    return cv2.FaceDetectorYN.create(file, "", (320, 320), MIN_CONFIDENCE)


def detect(detector: cv2.FaceDetectorYN, image: Image, scale: float, mirrored: bool) -> Array:
    """Rows of box, landmarks and confidence, in the coordinates of `image`."""
    view = cv2.resize(cv2.flip(image, 1) if mirrored else image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    detector.setInputSize(view.shape[1::-1])
    found = detector.detect(view)[1]
    rows = np.zeros((0, 15)) if found is None else found.astype(float)
    rows[:, :14] /= scale
    if mirrored:
        rows[:, 0] = image.shape[1] - rows[:, 0] - rows[:, 2]
        rows[:, 4:14:2] = image.shape[1] - rows[:, 4:14:2]
        rows[:, 4:14] = rows[:, 4:14].reshape(-1, 5, 2)[:, MIRRORED_ORDER].reshape(-1, 10)
    return rows


def label(detector: cv2.FaceDetectorYN, image: Image) -> list[Array]:
    """Average over sizes and mirror images, which steadies the landmarks. The central face comes first."""
    rows = np.vstack([detect(detector, image, scale, mirrored) for scale in SCALES for mirrored in (False, True)])
    faces = []
    while len(rows):
        best = Box(*rows[rows[:, 14].argmax(), :4])
        same = np.array([best.overlap(Box(*row[:4])) > SAME_FACE_OVERLAP for row in rows])
        face = rows[same].mean(axis=0)
        face[14] = rows[same, 14].sum() / (2 * len(SCALES))
        faces.append(face)
        rows = rows[~same]
    middle = complex(image.shape[1], image.shape[0]) / 2
    return sorted(faces, key=lambda face: abs(Box(*face[:4]).centre - middle))


def fairface_samples(data: Path, yunet: str) -> list[corpus.Sample]:
    """The fitting half of FairFace, labelled."""
    detector, samples = load_yunet(yunet), []
    for photo in fairface.fitting_half(data):
        image = np.asarray(cv2.imread(str(photo.path)))
        faces = [corpus.face_of(row) for row in label(detector, image)]
        samples.append(corpus.Sample(photo.person, Picture.of(image), faces))
    return samples


def main() -> None:
    parser = corpus.command_line(__doc__)
    parser.add_argument("folder", type=Path, help="one subfolder per person")
    parser.add_argument("yunet", help="YuNet's ONNX file")
    options = parser.parse_args()
    detector = load_yunet(options.yunet)
    paths: list[str] = []
    owners, rows = [], []
    for path in tqdm(sorted(options.folder.resolve().glob("*/*"))):
        faces = label(detector, np.asarray(cv2.imread(str(path))))
        if faces and faces[0][14] > MIN_CONFIDENCE_OF_SUBJECT:
            owners += [len(paths)] * len(faces)
            rows += faces
            paths.append(str(path))
    np.savez(corpus.LABELS, paths=paths, owners=owners, rows=rows)


if __name__ == "__main__":
    main()
