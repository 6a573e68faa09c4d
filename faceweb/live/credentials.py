"""What a camera may do belongs to its credential, not to its address or its messages."""

from dataclasses import dataclass

from faceweb.attendance.models import Source
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.history.models import Camera
from faceweb.live.visitor import Visitor
from faceweb.people.models import ConsentState


@dataclass(frozen=True)
class Credential:
    kind: Camera.Kind
    name: str
    marks_as: Source | None = None
    kiosk: int | None = None
    only_person: int | None = None

    @property
    def is_challenged(self) -> bool:
        """Nobody is watching, so a face must show that it is not a photo."""
        return self.marks_as in (Source.KIOSK, Source.REMOTE)


def credential_of(visitor: Visitor, gallery: Gallery) -> Credential | None:
    """A paired tablet stays a kiosk even if staff sign in on it and walk away."""
    key = visitor.key()
    if key and key.gallery_id == gallery.pk:
        if key.scope == Key.Scope.KIOSK:
            return Credential(Camera.Kind.KIOSK, key.name, Source.KIOSK, kiosk=key.pk)
        return Credential(Camera.Kind.PROGRAM, key.name)
    if visitor.authorization or (user := visitor.user()) is None:
        return None
    if Gallery.objects.run_by(user).filter(pk=gallery.pk).exists():
        return Credential(Camera.Kind.WATCHED, f"Camera of {user.username}", Source.CAMERA)
    members = gallery.members_on(gallery.today()).filter(user=user, consent=ConsentState.GIVEN)
    if gallery.remote_check_in and (member := members.first()):
        return Credential(Camera.Kind.REMOTE, "Remote check-in", Source.REMOTE, only_person=member.pk)
    return None
