"""What a camera serves just now. Each address of a socket has a function here, which is asked every second."""

from dataclasses import dataclass, replace

from django.utils import timezone

from faceweb.attendance import self_service
from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera
from faceweb.live import credentials
from faceweb.live.credentials import Credential
from faceweb.live.session import SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.recognisers.recogniser import Recogniser, recogniser_for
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
    gallery = queries.once(_gallery, slug)
    credential = gallery and queries.once(credentials.in_gallery, visitor, gallery)
    if not gallery or not credential:
        return None
    watched = queries.once(_earliest_open, gallery) if credential.kind == Camera.Kind.WATCHED else []
    return _of_gallery(credential, queries, gallery, watched)


def at_meeting(visitor: Visitor, queries: SharedQueries, pk: int) -> Situation | None:
    """A staff camera that was opened for one meeting. It marks that one, and no other."""
    meeting = queries.once(_meeting, pk)
    credential = meeting and queries.once(credentials.in_gallery, visitor, meeting.gallery)
    if not meeting or not credential or credential.kind not in (Camera.Kind.WATCHED, Camera.Kind.KIOSK):
        return None
    situation = _of_gallery(credential, queries, meeting.gallery, [meeting] if meeting.takes_staff_camera else [])
    return replace(situation, offers_unknown_faces=credential.kind == Camera.Kind.WATCHED)


def for_member(visitor: Visitor, queries: SharedQueries, slug: str) -> Situation | None:
    gallery = queries.once(_gallery, slug)
    credential = gallery and queries.once(credentials.of_member, visitor, gallery)
    return _of_gallery(credential, queries, gallery, []) if gallery and credential else None


def in_hall(visitor: Visitor, queries: SharedQueries, pk: int) -> Situation | None:
    """A member's own phone, after it has scanned the code on the meeting's screen."""
    meeting = queries.once(_meeting, pk)
    credential = meeting and credentials.of_member_in_hall(visitor, meeting)
    if not meeting or not credential:
        return None
    gallery, meetings = meeting.gallery, [meeting] if meeting.takes_staff_camera else []
    return Situation(credential, gallery.name, {gallery: queries.once(recogniser_for, gallery)}, meetings)


def at_kiosk(visitor: Visitor, queries: SharedQueries) -> Situation | None:
    situation = of_any_key(visitor, queries)
    return situation if situation and situation.credential.is_challenged else None


def of_any_key(visitor: Visitor, queries: SharedQueries) -> Situation | None:
    """For a device that knows only its key, and not what that serves."""
    key = queries.once(Visitor.key, visitor)
    if key is None:
        return None
    credential = credentials.of_key(key)
    if key.gallery:
        return _of_gallery(credential, queries, key.gallery, [])
    assert key.room
    meetings = queries.once(_served_in_room, key.room.pk)
    recognisers = {each.gallery: queries.once(recogniser_for, each.gallery) for each in meetings}
    return Situation(credential, key.room.name, recognisers, meetings)


def _of_gallery(credential: Credential, queries: SharedQueries, gallery: Gallery, watched: list[Meeting]) -> Situation:
    meetings = queries.once(_served_in_gallery, gallery.pk) if credential.is_unattended else watched
    return Situation(credential, gallery.name, {gallery: queries.once(recogniser_for, gallery)}, meetings)


def _gallery(slug: str) -> Gallery | None:
    return Gallery.objects.filter(slug=slug, archived=None).first()


def _meeting(pk: int) -> Meeting | None:
    return Meeting.objects.select_related("gallery").filter(pk=pk, gallery__archived=None).first()


def _earliest_open(gallery: Gallery) -> list[Meeting]:
    return list(gallery.meetings.open_at(timezone.now()).order_by("opens")[:1])


def _served_in_gallery(gallery: int) -> list[Meeting]:
    return self_service.served(Meeting.objects.filter(gallery=gallery), timezone.now())


def _served_in_room(room: int) -> list[Meeting]:
    return self_service.served(Meeting.objects.filter(room=room), timezone.now())
