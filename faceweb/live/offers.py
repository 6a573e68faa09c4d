"""Offers, such as checking out, after a PIN, badge or code. No socket remembers them, so they are signed."""

from django.core import signing
from django.utils import timezone

from faceweb.attendance import self_service
from faceweb.attendance.self_service import Door, Offer, Outcome
from faceweb.core.errors import RefusedError
from faceweb.schedule.models import Meeting

LASTS_SECONDS = 60


def signed(outcome: Outcome, door: Door, person: int) -> list[dict[str, str]]:
    def token(offer: Offer) -> str:
        meetings = [each.pk for each in offer.meetings]
        return signing.dumps([person, door.source, offer.direction, meetings, offer.replaces], salt=_salt(door))

    return [{"id": token(offer), "label": offer.label} for offer in outcome.offers]


def read(token: str, door: Door) -> tuple[int, str, Offer]:
    """Whose offer it is, how they came, and the offer."""
    try:
        person, source, direction, meetings, replaces = signing.loads(token, salt=_salt(door), max_age=LASTS_SECONDS)
    except signing.BadSignature:
        raise RefusedError("That took too long. Please start again.") from None
    return person, source, Offer("", direction, list(Meeting.objects.filter(pk__in=meetings)), replaces)


def taken(token: str, door: Door, person: int) -> Outcome | None:
    """Carry out this person's offer. None if there is none, or it has lapsed."""
    try:
        owner, _, offer = read(token, door)
    except RefusedError:
        return None
    return self_service.accept(door, person, timezone.now(), offer, {}) if owner == person else None


def _salt(door: Door) -> str:
    return f"offer {door.device} {door.scan and door.scan.meeting}"
