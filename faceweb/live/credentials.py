"""What a camera may do belongs to its credential. Its address may ask for less than that, never for more."""

from dataclasses import dataclass, field

from faceweb.attendance.codes import Scan, latest_scan
from faceweb.attendance.models import Source
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera
from faceweb.live import camera_names, lookups
from faceweb.live.session import SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.schedule.models import Meeting


@dataclass(frozen=True)
class Credential:
    kind: Camera.Kind
    name: str
    checks_in_as: Source | None = None
    key: int | None = None
    room: int | None = None
    only_person: int | None = None
    browser: str = ""  # a hash that tells one member's browser from another's
    scan: Scan | None = None  # of the code on a meeting's screen
    language: str = field(default="", compare=False)  # a kiosk's own, which may change while it runs

    @property
    def is_unattended(self) -> bool:
        """Such a camera looks at nobody while nothing is open."""
        return self.checks_in_as not in (None, Source.CAMERA)

    @property
    def is_challenged(self) -> bool:
        """Nobody is watching, so a face must show that it is not a photo."""
        return self.checks_in_as in (Source.KIOSK, Source.REMOTE, Source.CODE)


def of_key(visitor: Visitor, key: Key) -> Credential:
    if key.scope == Key.Scope.KIOSK:
        # The site's default is for pages. A program that holds the key gets only a language that staff chose.
        language = key.chosen_language if visitor.authorization else key.language
        return Credential(Camera.Kind.KIOSK, key.name, Source.KIOSK, key.pk, key.room_id, language=language)
    if key.scope == Key.Scope.CAMERA:
        return Credential(Camera.Kind.FIXED, key.name, Source.FIXED, key.pk, key.room_id)
    return Credential(Camera.Kind.PROGRAM, key.name, key=key.pk)


def in_gallery(visitor: Visitor, queries: SharedQueries, gallery: Gallery) -> Credential | None:
    """The most that a visitor may do there. A paired tablet stays a kiosk even if staff sign in on it and walk away."""
    key = lookups.key(queries, visitor)
    if key and key.gallery_id == gallery.pk:
        return of_key(visitor, key)
    if visitor.authorization or (user := lookups.user(queries, visitor)) is None:
        return None
    if lookups.may_mark(queries, user, gallery):
        return Credential(Camera.Kind.WATCHED, camera_names.OF_STAFF % {"username": user.username}, Source.CAMERA)
    return of_member(visitor, queries, gallery)


def of_member(visitor: Visitor, queries: SharedQueries, gallery: Gallery) -> Credential | None:
    """For checking oneself in. Being staff adds nothing to it."""
    user = lookups.user(queries, visitor)
    if user and (member := lookups.member_checking_in(queries, user, gallery)):
        return Credential(
            Camera.Kind.REMOTE, camera_names.REMOTE, Source.REMOTE, only_person=member.pk, browser=visitor.browser
        )
    return None


def of_member_in_hall(visitor: Visitor, queries: SharedQueries, meeting: Meeting) -> Credential | None:
    """The code proves the place, so the gallery need not allow remote check-in."""
    user = lookups.user(queries, visitor)
    member = user and lookups.member_at(queries, user, meeting)
    scan = member and latest_scan(lookups.sign_in(queries, visitor), meeting.pk)
    if not member or not member.consents or not scan:
        return None
    name = camera_names.CODE_ON_SCREEN
    return Credential(Camera.Kind.REMOTE, name, Source.CODE, only_person=member.pk, browser=visitor.browser, scan=scan)
