"""From one camera's settled tracks to visits, each written down as a sighting."""

import itertools
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from faceweb.galleries.models import Gallery
from faceweb.history import recording
from faceweb.history.models import Sighting
from faceweb.live.credentials import Credential
from faceweb.live.outbox import Batch, Stage, outbox, written
from faceweb.live.trackers import Detection
from faceweb.recognisers.recogniser import Member
from recognition.picture import Picture

VISIT_ENDS = timedelta(seconds=5)  # out of view for less, a person has not come back but stayed
SIGHTINGS = Batch(Stage.SIGHTINGS, recording.record_all)

_numbers = itertools.count(1)


@dataclass(eq=False)
class Visit:
    member: Member | None
    since: datetime
    latest: datetime
    credential: Credential
    seen: list[recording.Seen]  # one for each gallery
    sightings: dict[int, Future[Sighting | None]] = field(default_factory=dict)  # by gallery
    number: int = field(default_factory=lambda: next(_numbers))

    def record(self) -> None:
        camera = self.credential
        self.sightings = {
            seen.gallery: outbox.add(SIGHTINGS, recording.Report(camera.kind, camera.name, seen)) for seen in self.seen
        }

    def written_sightings(self) -> dict[int, Sighting | None]:
        """For a later write of the outbox, by when these are done."""
        return {gallery: written(sighting) for gallery, sighting in self.sightings.items()}


class Visits:
    def __init__(self, credential: Credential) -> None:
        self._credential = credential
        self._members: dict[int, Visit] = {}  # by person
        self._strangers: dict[int, Visit] = {}  # by track

    def saw(
        self, frame: Picture, detection: Detection, now: datetime, galleries: list[Gallery], meeting: int | None
    ) -> Visit | None:
        """Returns the visit, if it is a member's. A new one gets a sighting in each of these galleries.

        A member who is still to be challenged does not: it may be only their photo. The desk writes what came of it.
        """
        member, track = detection.member, detection.track
        if member is None and (not track.settled or self._credential.only_person or outbox.is_crowded):
            return None
        if member and (stranger := self._strangers.pop(track.id, None)):
            outbox.put(_take_back, stranger)
        visits, key = (self._members, member.pk) if member else (self._strangers, track.id)
        if key not in visits:
            seen = [_seen(frame, detection, now, gallery, meeting) for gallery in galleries]
            visits[key] = Visit(member, now, now, self._credential, seen)
            if not (member and self._credential.is_challenged):
                visits[key].record()
        visits[key].latest = now
        return visits[key] if member else None

    def of_stranger(self, track: int) -> Visit | None:
        return self._strangers.get(track)

    def end_lapsed(self, now: datetime) -> list[Visit]:
        """Forget the visits of those who have gone, and return the members'."""
        lapsed = [visit for visit in self._members.values() if abs(now - visit.latest) > VISIT_ENDS]
        self._members = {key: visit for key, visit in self._members.items() if visit not in lapsed}
        self._strangers = {
            key: visit for key, visit in self._strangers.items() if abs(now - visit.latest) <= VISIT_ENDS
        }
        return lapsed

    def end_members(self) -> list[Visit]:
        ended, self._members = list(self._members.values()), {}
        return ended


def _seen(frame: Picture, detection: Detection, now: datetime, gallery: Gallery, meeting: int | None) -> recording.Seen:
    person, match = detection.member.pk if detection.member else None, detection.track.match
    seen = recording.Seen(gallery.pk, person, now, match.score if match and person else None, meeting)
    return seen if outbox.is_crowded else seen.with_pictures(frame, detection.track.face, gallery)


def _take_back(stranger: Visit) -> None:
    """A face that was unknown from afar turned out to be a member's."""
    sightings = [each.pk for each in stranger.written_sightings().values() if each]
    Sighting.objects.filter(pk__in=sightings, corrected=False).delete()
