"""The names of cameras that are not devices. The history stores them in English."""

from django.utils.translation import gettext, gettext_noop

from faceweb.history.models import Camera

REMOTE = gettext_noop("Remote check-in")
CODE_ON_SCREEN = gettext_noop("Code on the screen")
OF_STAFF = gettext_noop("Camera of %(username)s")


def in_words(camera: Camera) -> str:
    """A device keeps the name that staff gave it."""
    if camera.kind == Camera.Kind.REMOTE:
        return gettext(camera.name)
    prefix = OF_STAFF % {"username": ""}
    if camera.kind == Camera.Kind.WATCHED and camera.name.startswith(prefix):
        return gettext(OF_STAFF) % {"username": camera.name.removeprefix(prefix)}
    return camera.name
