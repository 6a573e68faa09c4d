"""Writing down a sighting."""

from dataclasses import dataclass, replace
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


@transaction.atomic
def record(kind: Camera.Kind, camera_name: str, seen: Seen) -> Sighting | None:
    """Returns None if the person was erased, or withdrew, since the camera last heard."""
    consenting = Person.objects.select_for_update().filter(consent=ConsentState.GIVEN)
    if seen.person and not consenting.filter(pk=seen.person).exists():
        return None
    camera, _ = Camera.objects.get_or_create(gallery_id=seen.gallery, kind=kind, name=camera_name)
    sighting = camera.sightings.create(
        gallery_id=seen.gallery,
        person_id=seen.person,
        at=seen.at,
        score=seen.score,
        meeting_id=seen.meeting,
        failure=seen.failure,
    )
    if seen.thumbnail:
        snapshot = Snapshot(sighting=sighting, taken=seen.at, thumbnail=seen.thumbnail)
        if seen.portrait:
            snapshot.jpeg, snapshot.box = seen.portrait.jpeg, seen.portrait.box.rounded()
        snapshot.save(force_insert=True)
    return sighting
