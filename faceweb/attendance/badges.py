"""Checking in without a face: who may, and the PINs and QR badges with which they do it at a kiosk."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, User, audit, digest
from faceweb.attendance.models import Badge, Source
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.history import attempts
from faceweb.people.models import Person
from faceweb.recognisers.recogniser import recogniser_for
from faceweb.runtime.throttle import throttled

PIN_DIGITS = 8  # It stands alone, with no name, so that it is as quick as a face.
TOKEN_PREFIX = "FWB"
GUESSES_PER_KIOSK = {timedelta(minutes=1): 5, timedelta(hours=1): 40}


@dataclass(frozen=True)
class Secrets:
    pin: str
    token: str


@transaction.atomic
def issue(person: Person, by: User) -> Secrets:
    """Their earlier PIN and badge stop working."""
    pin = _new_pin()
    while Badge.objects.filter(pin_digest=digest(pin)).exists():
        pin = _new_pin()
    token = TOKEN_PREFIX + secrets.token_hex(12).upper()
    values = {"pin_digest": digest(pin), "token_digest": digest(token), "issued": timezone.now()}
    Badge.objects.update_or_create(person=person, defaults=values)
    audit(by, AuditEntry.Action.KEY, f"A PIN and a badge were made for person {person.pk}.")
    return Secrets(pin, token)


def holder(kiosk: Key, shown: str, galleries: list[Gallery]) -> tuple[Person, Source] | None:
    """Whose PIN or badge this is. That of someone outside these galleries counts as a wrong guess."""
    text = "".join(shown.upper().split())

    def find(**secret: str) -> Person | None:
        badge = Badge.objects.filter(**secret).select_related("person").first()
        is_member = badge and any(
            each.members_on(each.today()).filter(pk=badge.person_id).exists() for each in galleries
        )
        return badge.person if badge and is_member else None

    if text.startswith(TOKEN_PREFIX):  # It cannot be guessed, so it works also while a prankster has the PINs blocked.
        person, source = find(token_digest=digest(text)), Source.BADGE
    else:
        person = throttled(f"kiosk {kiosk.pk}", GUESSES_PER_KIOSK, lambda: find(pin_digest=digest(text)))
        source = Source.PIN
    return (person, source) if person else None


def can_be_recognised(person: Person, gallery: Gallery) -> bool:
    """With nobody watching, that is."""
    recogniser, label = recogniser_for(gallery), str(person.pk)
    return bool(recogniser.member(label)) and label in recogniser.model.people and not recogniser.method.from_paper


def may_skip_face(person: Person, gallery: Gallery) -> bool:
    """Those who cannot use a camera just now always may. A PIN can be lent, so for others the gallery decides."""
    return gallery.faceless_check_in or not can_be_recognised(person, gallery) or attempts.is_paused(person.pk)


def _new_pin() -> str:
    return f"{secrets.randbelow(10**PIN_DIGITS):0{PIN_DIGITS}}"
