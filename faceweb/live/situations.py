"""What a camera serves just now. Each address of a socket has a function here, which is asked every second."""

from dataclasses import dataclass, replace

from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera
from faceweb.live import credentials, lookups
from faceweb.live.credentials import Credential
from faceweb.live.session import SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.recognisers.recogniser import Recogniser
from faceweb.schedule.models import Meeting


@dataclass(frozen=True)
class Situation:
    credential: Credential
    place: str
    recognisers: dict[Gallery, Recogniser]
    meetings: list[Meeting]
    offers_unknown_faces: bool = False  # for staff to name


def in_gallery(visitor: Visitor, queries: SharedQueries, slug: str) -> Situation | None:
    """Staff who choose no meeting get the earliest that is open."""
    gallery = _unless_archived(queries, slug)
    credential = gallery and credentials.in_gallery(visitor, queries, gallery)
    if not gallery or not credential:
        return None
    watched = lookups.earliest_open(queries, gallery.pk) if credential.kind == Camera.Kind.WATCHED else []
    return _of_gallery(credential, queries, gallery, watched)


def at_meeting(visitor: Visitor, queries: SharedQueries, pk: int) -> Situation | None:
    """A staff camera that was opened for one meeting. It marks that one, and no other."""
    meeting = lookups.meeting(queries, pk)
    gallery = meeting and _unless_archived(queries, meeting.gallery.slug)
    credential = gallery and credentials.in_gallery(visitor, queries, gallery)
    if not (meeting and gallery and credential) or credential.kind not in (Camera.Kind.WATCHED, Camera.Kind.KIOSK):
        return None
    situation = _of_gallery(credential, queries, gallery, [meeting] if meeting.takes_staff_camera else [])
    return replace(situation, offers_unknown_faces=credential.kind == Camera.Kind.WATCHED)


def for_member(visitor: Visitor, queries: SharedQueries, slug: str) -> Situation | None:
    gallery = _unless_archived(queries, slug)
    credential = gallery and credentials.of_member(visitor, queries, gallery)
    return _of_gallery(credential, queries, gallery, []) if gallery and credential else None


def in_hall(visitor: Visitor, queries: SharedQueries, pk: int) -> Situation | None:
    """A member's own phone, after it has scanned the code on the meeting's screen."""
    meeting = lookups.meeting(queries, pk)
    gallery = meeting and _unless_archived(queries, meeting.gallery.slug)
    credential = meeting and credentials.of_member_in_hall(visitor, queries, meeting)
    if not (meeting and gallery and credential):
        return None
    meetings = [meeting] if meeting.takes_staff_camera else []
    return Situation(credential, gallery.name, {gallery: lookups.recogniser(queries, gallery)}, meetings)


def at_kiosk(visitor: Visitor, queries: SharedQueries) -> Situation | None:
    situation = of_any_key(visitor, queries)
    return situation if situation and situation.credential.is_challenged else None


def of_any_key(visitor: Visitor, queries: SharedQueries) -> Situation | None:
    """For a device that knows only its key, and not what that serves."""
    key = lookups.key(queries, visitor)
    if key is None:
        return None
    credential = credentials.of_key(visitor, key)
    if key.gallery:
        gallery = lookups.gallery(queries, key.gallery.slug)
        return _of_gallery(credential, queries, gallery, []) if gallery else None
    assert key.room
    meetings = lookups.served_in_room(queries, key.room.pk)
    galleries = filter(None, (lookups.gallery(queries, each.gallery.slug) for each in meetings))
    recognisers = {gallery: lookups.recogniser(queries, gallery) for gallery in galleries}
    return Situation(credential, key.room.name, recognisers, meetings)


def _of_gallery(credential: Credential, queries: SharedQueries, gallery: Gallery, watched: list[Meeting]) -> Situation:
    meetings = lookups.served_in_gallery(queries, gallery.pk) if credential.is_unattended else watched
    return Situation(credential, gallery.name, {gallery: lookups.recogniser(queries, gallery)}, meetings)


def _unless_archived(queries: SharedQueries, slug: str) -> Gallery | None:
    gallery = lookups.gallery(queries, slug)
    return gallery if gallery and not gallery.archived else None
