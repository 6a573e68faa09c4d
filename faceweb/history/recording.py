"""Writing down a sighting."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache

from django.db import transaction

from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera, Sighting, Snapshot
from faceweb.people.models import Person
from recognition.faces import Face
from recognition.picture import Picture
from recognition.portraits import Portrait, thumbnail


@dataclass(frozen=True)
class Seen:
    """All that is kept of a face until it can be written down. The frame itself is not."""

    gallery: int
    person: int | None
    at: datetime
    score: float | None = None
    meeting: int | None = None
    thumbnail: bytes = b""
    portrait: Portrait | None = None
    failure: str = ""

    def with_pictures(self, frame: Picture, face: Face, gallery: Gallery) -> "Seen":
        """A stranger's face is kept only where the gallery has chosen so, and then fit to enrol."""
        if not self.person and not gallery.keep_unknown_faces:
            return self
        portrait = None if self.person else Portrait.of(frame, face)
        return replace(self, thumbnail=thumbnail(frame, face.box), portrait=portrait)


@dataclass(frozen=True)
class Report:
    """What one camera saw."""

    kind: Camera.Kind
    camera_name: str
    seen: Seen


def record(kind: Camera.Kind, camera_name: str, seen: Seen) -> Sighting | None:
    return record_all([Report(kind, camera_name, seen)])[0]


@transaction.atomic
def record_all(reports: list[Report]) -> list[Sighting | None]:
    """None stands for a person who was erased, or withdrew, since the camera last heard."""
    named = {each.seen.person for each in reports if each.seen.person}
    allowed = {None, *Person.objects.filter(pk__in=named).consenting_ids_locked()}

    @cache
    def camera(gallery: int, kind: Camera.Kind, name: str) -> Camera:
        return Camera.objects.get_or_create(gallery_id=gallery, kind=kind, name=name)[0]

    sightings = [
        _sighting(camera(each.seen.gallery, each.kind, each.camera_name), each.seen)
        if each.seen.person in allowed
        else None
        for each in reports
    ]
    Sighting.objects.bulk_create(filter(None, sightings))
    Snapshot.objects.bulk_create(
        _snapshot(sighting, each.seen)
        for sighting, each in zip(sightings, reports, strict=True)
        if sighting and each.seen.thumbnail
    )
    return sightings


def _sighting(camera: Camera, seen: Seen) -> Sighting:
    return Sighting(
        camera=camera,
        gallery_id=seen.gallery,
        person_id=seen.person,
        at=seen.at,
        score=seen.score,
        meeting_id=seen.meeting,
        failure=seen.failure,
    )


def _snapshot(sighting: Sighting, seen: Seen) -> Snapshot:
    snapshot = Snapshot(sighting=sighting, taken=seen.at, thumbnail=seen.thumbnail)
    if seen.portrait:
        snapshot.jpeg, snapshot.box = seen.portrait.jpeg, seen.portrait.box.rounded()
    return snapshot
