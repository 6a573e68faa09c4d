"""Writing down a sighting."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction

from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera, Sighting, Snapshot
from faceweb.people.models import ConsentState, Person
from recognition.faces import Face
from recognition.picture import Picture
from recognition.portraits import Portrait, thumbnail


@dataclass(frozen=True)
class Seen:
    person: int | None
    at: datetime
    score: float | None
    frame: Picture
    face: Face


def record(gallery: Gallery, kind: Camera.Kind, camera_name: str, seen: Seen) -> Sighting | None:
    """Returns None if the person was erased, or withdrew, since the camera last heard."""
    snapshot = None
    if seen.person or gallery.keep_unknown_faces:
        snapshot = Snapshot(taken=seen.at, thumbnail=thumbnail(seen.frame, seen.face.box))
        if not seen.person:
            portrait = Portrait.of(seen.frame, seen.face)
            snapshot.jpeg, snapshot.box = portrait.jpeg, portrait.box.rounded()
    with transaction.atomic():
        consenting = Person.objects.select_for_update().filter(consent=ConsentState.GIVEN)
        if seen.person and not consenting.filter(pk=seen.person).exists():
            return None
        camera, _ = gallery.cameras.get_or_create(kind=kind, name=camera_name)
        sighting = camera.sightings.create(gallery=gallery, person_id=seen.person, at=seen.at, score=seen.score)
        if snapshot:
            snapshot.sighting = sighting
            snapshot.save(force_insert=True)
    return sighting
