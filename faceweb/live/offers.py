"""Offers, such as checking out, after a PIN, badge or code. No socket remembers them, so they are signed."""

from dataclasses import replace
from typing import Any

from django.core import signing
from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.attendance import self_service
from faceweb.attendance.models import Source
from faceweb.attendance.self_service import Door, Offer, Outcome
from faceweb.core.errors import RefusedError
from faceweb.live import greetings
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting

MAX_AGE_SECONDS = 60


def greeting(outcome: Outcome, door: Door, person: Person) -> dict[str, Any]:
    """The same as for a face, with the offers as its choices."""
    return greetings.after(outcome, person.name) | {"choices": _signed(outcome, door, person.pk)}


def _signed(outcome: Outcome, door: Door, person: int) -> list[dict[str, str]]:
    def token(offer: Offer) -> str:
        meetings = [each.pk for each in offer.meetings]
        return signing.dumps([person, door.source, offer.direction, meetings, offer.replaces], salt=_salt(door))

    return [{"id": token(offer), "label": str(offer.label)} for offer in outcome.offers]


def accept(token: str, door: Door, only_person: int | None = None) -> tuple[int, Outcome]:
    """Carry out an offer. Returns whose it was, and what came of it."""
    lapsed = RefusedError(_("That took too long. Please start again."))
    try:
        person, source, direction, meetings, replaces = signing.loads(token, salt=_salt(door), max_age=MAX_AGE_SECONDS)
    except signing.BadSignature:
        raise lapsed from None
    if only_person not in (None, person):
        raise lapsed
    offer = Offer("", direction, list(Meeting.objects.filter(pk__in=meetings)), replaces)
    return person, self_service.accept(replace(door, source=Source(source)), person, timezone.now(), offer, {})


def _salt(door: Door) -> str:
    return f"offer {door.device} {door.scan and door.scan.meeting}"
