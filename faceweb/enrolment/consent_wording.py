"""The words that somebody reads before they answer a question about consent.

Each form carries a signed copy of them. The record then keeps what was on the screen, even if the browser's language, a
translation or the site's retention periods change before the answer comes.
"""

import html
from dataclasses import asdict, dataclass

from django.core.signing import BadSignature, Signer
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils.html import strip_tags
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.errors import RefusedError

FIELD = "wording_shown"  # in enrolment/wording_shown.html
SALT = "consent wording"

OWN_LEARNING = gettext_lazy(
    "When a camera or a photo of the room does not recognise you, and staff pick your name, a few pictures of your "
    "face from that moment are kept as photos, so that you are recognised next time. You can see and delete them on "
    "your record, and stop this at any time, which deletes them all."
)
STAFF_LEARNING = gettext_lazy(
    "They agreed that when staff name their face at a camera, a few pictures of it are kept as photos."
)


@dataclass(frozen=True)
class Wording:
    notice: str  # what a person reads before they agree or decline
    own_learning: str  # what they read before they allow learning
    staff_learning: str  # what staff read before they record that someone allows it

    def signed(self) -> str:
        return Signer(salt=SALT).sign_object(asdict(self), compress=True)


def current(request: HttpRequest) -> Wording:
    notice = html.unescape(strip_tags(render_to_string("enrolment/notice.html", request=request)))
    return Wording(" ".join(notice.split()), str(OWN_LEARNING), str(STAFF_LEARNING))


def shown(request: HttpRequest) -> Wording:
    """What the posted form showed. A form from before an upgrade carries no copy."""
    if FIELD not in request.POST:
        return current(request)
    try:
        return Wording(**Signer(salt=SALT).unsign_object(request.POST[FIELD]))
    except BadSignature:
        raise RefusedError(_("That page is out of date, so your answer was not saved. Reload it.")) from None
