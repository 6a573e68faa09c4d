"""From a gallery's photos to its model."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.conf import settings
from django.db import transaction

from faceweb.galleries.models import Gallery
from faceweb.people.models import Photo
from faceweb.recognisers.comparing import VECTOR_TYPE, Comparer, to_bytes
from faceweb.recognisers.models import Description, ModelVersion
from recognition import methods
from recognition.arrays import Array
from recognition.matching.health import examine
from recognition.matching.identity import group_by_face
from recognition.matching.model import Model
from recognition.matching.threshold import Strictness
from recognition.methods import Method

BATCH_SIZE = 25
VERSIONS_KEPT = 20
MAX_RATE_WITH_MIX_UPS = 0.99


@dataclass(frozen=True)
class Fit:
    method: Method
    model: Model
    photos: list[int]
    labels: list[str]  # each photo's person, by row number
    vectors: Array


def describe_new(gallery: Gallery, method: Method, on_progress: Callable[[int, int], object]) -> None:
    """Each batch is saved as it is done, so a job that is interrupted goes on from there."""
    pipeline = methods.load(method.name, settings.WEIGHTS_DIR)
    new = list(
        gallery.training_photos().exclude(descriptions__method_version=method.version).values_list("pk", flat=True)
    )
    for start in range(0, len(new), BATCH_SIZE):
        on_progress(start, len(new))
        portraits = {photo.pk: photo.portrait for photo in Photo.objects.filter(pk__in=new[start : start + BATCH_SIZE])}
        vectors = {pk: pipeline.describe_known(portrait.picture, portrait.box) for pk, portrait in portraits.items()}
        with transaction.atomic():
            remaining = Photo.objects.filter(pk__in=vectors).locked_ids()
            rows = [
                Description(photo_id=pk, method_version=method.version, vector=to_bytes(vectors[pk]))
                for pk in remaining
            ]
            Description.objects.bulk_create(rows, ignore_conflicts=True)
    on_progress(len(new), len(new))


def fit(gallery: Gallery, method: Method, *, adapt: bool = True) -> Fit:
    described = Description.objects.filter(method_version=method.version, photo__in=gallery.training_photos())
    rows = [row for row in described.order_by("photo").values_list("photo", "photo__person", "vector") if row[2]]
    labels = [str(person) for _, person, _ in rows]
    vectors = np.frombuffer(b"".join(row[2] for row in rows), VECTOR_TYPE).reshape(
        len(rows), len(method.population.mean)
    )
    model = Model.fit(method.population, vectors, labels, Strictness(gallery.strictness), adapt=adapt)
    return Fit(method, model, [photo for photo, _, _ in rows], labels, vectors)


def health_of(gallery: Gallery, fitted: Fit) -> dict[str, Any]:
    """It names people and photos by row number only."""
    mixed = _with_several_faces(gallery, fitted)
    odd = {photo for faces in mixed.values() for face in faces[1:] for photo in face}
    misfiled = [index for index, photo in enumerate(fitted.photos) if photo in odd]
    health = examine(fitted.model, fitted.vectors, fitted.labels, misfiled)
    # Rounded for the page, one wrong photo among hundreds would still read as 100%.
    rate = health.expected_rate and min(health.expected_rate, MAX_RATE_WITH_MIX_UPS if mixed else 1)
    with_photos = set(gallery.training_photos().values_list("person", flat=True))
    return {
        "expected_rate": rate,
        "enrolled": len(fitted.model.people),
        "not_enrolled": sorted(with_photos - set(map(int, fitted.model.people))),
        "few_photos": list(map(int, health.few_photos)),
        "often_unknown": list(map(int, health.often_unknown)),
        "misfits": [[fitted.photos[index], int(other)] for index, other in health.misfits],
        "duplicates": [sorted(map(int, pair)) for pair in health.duplicates],
        "several_faces": [[person, faces] for person, faces in mixed.items()],
    }


def _with_several_faces(gallery: Gallery, fitted: Fit) -> dict[int, list[list[int]]]:
    """The people whose photos show more than one face, each with the photos of each face."""
    comparer = Comparer.of(gallery)
    faces = comparer.faces_of(gallery.training_photos())
    by_person = defaultdict(list)
    for photo, label in zip(fitted.photos, fitted.labels, strict=True):
        if photo in faces:
            by_person[int(label)].append(photo)
    mixed = {}
    for person, photos in by_person.items():
        groups = group_by_face(np.array([faces[photo] for photo in photos]), comparer.same_face)
        if len(groups) > 1:
            mixed[person] = [[photos[index] for index in group] for group in groups]
    return mixed


@transaction.atomic
def put_in_use(gallery: Gallery, fitted: Fit, health: dict[str, Any]) -> bool:
    """`gallery` is the row as it was when the fit began. A fit on anything since erased or superseded is dropped."""
    now = Gallery.objects.select_for_update().filter(pk=gallery.pk).first()
    if (
        now is None
        or (now.method, now.strictness) != (gallery.method, gallery.strictness)
        or now.versions.filter(in_use=True, revision__gt=gallery.revision).exists()
        or not set(fitted.photos) <= set(now.training_photos().values_list("pk", flat=True))
    ):
        return False
    now.versions.filter(in_use=True).update(in_use=False, data=b"", health={}, people=[])
    now.versions.filter(pk__in=list(now.versions.values_list("pk", flat=True)[VERSIONS_KEPT:])).delete()
    now.versions.create(
        revision=gallery.revision,
        method=fitted.method.name,
        method_version=fitted.method.version,
        people_count=len(fitted.model.people),
        photo_count=len(fitted.photos),
        people=list(map(int, fitted.model.people)),
        health=health,
        data=fitted.model.to_bytes(),
    )
    Gallery.objects.filter(pk=gallery.pk).touch()
    return True


def drop_models_of(people: set[int]) -> dict[int, Method | None]:
    """Delete every model fitted on these people.

    Returns their galleries, each with the method of its model, unless the vectors of that are out of date.
    """
    # Locking them all makes a training that is about to finish wait, and then see that its photos are gone.
    list(Gallery.objects.select_for_update().order_by("pk").values_list("pk"))
    in_use = ModelVersion.objects.filter(in_use=True).values_list("gallery", "method", "method_version", "people")
    dropped = {
        gallery: methods.METHODS[name] if methods.METHODS[name].version == version else None
        for gallery, name, version, fitted_on in in_use.order_by("gallery")
        if not people.isdisjoint(fitted_on)
    }
    ModelVersion.objects.filter(gallery__in=dropped).delete()
    Gallery.objects.filter(pk__in=dropped).touch()
    return dropped
