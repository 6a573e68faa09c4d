"""Failed attempts at the challenge, and the pause that follows a few of them.

They count apart for kiosks and for a person's own browser, so that a stranger at a kiosk cannot block their phone.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from faceweb.history import recording
from faceweb.history.models import Camera, Sighting
from faceweb.people.models import Person
from faceweb.schedule.models import Meeting

MAX_FAILURES = 3
COUNTED_FOR = timedelta(hours=1)


@dataclass(frozen=True)
class Standing:
    is_paused: bool
    latest_sighting: int | None  # It changes with each attempt, passed or failed.


def is_paused(person_id: int) -> bool:
    """Whether they cannot check in by face just now, at kiosks or in their own browser or both."""
    return any(_is_paused_at(kind, person_id, timezone.now()) for kind in (Camera.Kind.KIOSK, Camera.Kind.REMOTE))


def standing(kind: Camera.Kind, person: int) -> Standing:
    latest = Sighting.objects.filter(_like(kind), person=person).aggregate(latest=Max("pk"))["latest"]
    return Standing(_is_paused_at(kind, person, timezone.now()), latest)


@transaction.atomic
def record_failure(kind: Camera.Kind, camera_name: str, seen: list[recording.Seen], failure: str, at: datetime) -> None:
    """`seen` holds the same face once for each gallery that the camera was serving for them."""
    for each in seen:
        recording.record(kind, camera_name, replace(each, at=at, failure=failure))


@transaction.atomic
def admit(kind: Camera.Kind, person: int, at: datetime) -> bool:
    """They passed the challenge, which clears their failures. False if other sockets had used up their attempts."""
    list(Person.objects.select_for_update().filter(pk=person).values_list("pk"))
    if _is_paused_at(kind, person, at):
        return False
    _counted(at).filter(_like(kind), person=person).update(cleared=True)
    return True


def lift_pause(person: int) -> None:
    """The attempts stay in the history."""
    _counted(timezone.now()).filter(person=person).update(cleared=True)


def made_during(meeting: Meeting) -> QuerySet[Sighting]:
    during = meeting.gallery.sightings.filter(at__gte=meeting.opens, at__lt=meeting.closing_time)
    return during.exclude(failure="").select_related("person", "camera")


def latest_of_each_pause(sightings: Iterable[Sighting]) -> set[int]:
    """Of these sightings, newest first, the latest failed attempt of each person who is paused."""
    attempts = defaultdict(list)
    for sighting in sightings:
        if sighting.failure and sighting.person_id and not sighting.cleared:
            attempts[sighting.person_id].append(sighting.pk)
    recent = _counted(timezone.now()).filter(person__in=attempts).values_list("person", flat=True)
    return {attempts[person][0] for person in set(recent) if is_paused(person)}


def _is_paused_at(kind: Camera.Kind, person: int, now: datetime) -> bool:
    # At a room's kiosk, one attempt has a row in each of the person's galleries.
    times = _counted(now).filter(_like(kind), person=person).order_by().values("at").distinct()
    return times.count() >= MAX_FAILURES


def _counted(now: datetime) -> QuerySet[Sighting]:
    return Sighting.objects.filter(at__gt=now - COUNTED_FOR, cleared=False).exclude(failure="")


def _like(kind: Camera.Kind) -> Q:
    at_kiosks = Q(camera__kind=Camera.Kind.KIOSK)
    return at_kiosks if kind == Camera.Kind.KIOSK else ~at_kiosks
