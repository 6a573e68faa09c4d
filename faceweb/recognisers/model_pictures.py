"""What a gallery's model looks like."""

import base64
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from faceweb.recognisers.recogniser import Recogniser
from recognition.arrays import Image
from recognition.descriptors.pixels import PixelDescriptor, as_picture
from recognition.images import to_jpeg

AXES_SHOWN = 7
MAX_POINTS = 500


@dataclass(frozen=True)
class Point:
    name: str
    x: float  # both from 0 to 100
    y: float


def data_url(image: Image | bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(image if isinstance(image, bytes) else to_jpeg(image)).decode()


def axis_faces(recogniser: Recogniser) -> dict[str, str]:
    """The mean face and the first axes, for the methods whose vectors are pictures."""
    if not isinstance(recogniser.pipeline.descriptor, PixelDescriptor):
        return {}
    projection = recogniser.model.projection
    kind = "Fisherface" if recogniser.method.discriminant else "Eigenface"
    axes = {f"{kind} {number}": axis for number, axis in enumerate(projection.axes.T[:AXES_SHOWN], 1)}
    return {name: data_url(as_picture(vector)) for name, vector in ({_("Mean face"): projection.mean} | axes).items()}


def member_points(recogniser: Recogniser) -> list[Point]:
    model = recogniser.model
    places = model.means[:MAX_POINTS, :2]
    places = 50 + 50 * places / (np.abs(places).max(axis=0, initial=1e-6))
    members = map(recogniser.member, model.people)
    return [Point(member.name, x, 100 - y) for member, (x, y) in zip(members, places.tolist(), strict=False) if member]
