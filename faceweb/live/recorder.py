"""From one camera's settled tracks to sightings and marks, without a frame ever waiting for the database."""

from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone

from faceweb.attendance import marking, meetings
from faceweb.attendance.models import Mark, Meeting, Source
from faceweb.galleries.models import Gallery
from faceweb.history import recording
from faceweb.history.models import Sighting
from faceweb.live import hub
from faceweb.live.challenge import Challenge
from faceweb.live.credentials import Credential
from faceweb.recognisers.recogniser import Member
from recognition.picture import Picture
from recognition.tracking import Track

VISIT_ENDS = timedelta(seconds=5)  # out of sight for less, a person has not come back but stayed
LONGEST_CHECK_IN = timedelta(seconds=20)
REPORT_EVERY = timedelta(seconds=20)


@dataclass
class Visit:
    since: datetime
    latest: datetime
    sighting: Future[Sighting | None]
    meeting: int | None = None
    mark: Future[Mark | None] | None = None
    challenge: Challenge | None = None


def _failed(future: Future[Any] | None) -> bool:
    return future is not None and future.done() and future.exception() is not None


class Recorder:
    def __init__(self, credential: Credential) -> None:
        self._credential = credential
        self._visits: dict[int, Visit] = {}  # by person
        self._strangers: dict[int, Visit] = {}  # by track
        self._stretch: tuple[int, datetime] | None = None  # the meeting, and since when it is unreported
        self._latest = timezone.now()

    @property
    def challenged_tracks(self) -> set[int]:
        return {visit.challenge.track for visit in self._visits.values() if visit.challenge}

    def forget_tracks(self) -> None:
        """A new tracker uses the same numbers for other faces."""
        self._strangers.clear()
        for visit in self._visits.values():
            visit.challenge = None

    def begin_frame(self, meeting: Meeting | None) -> None:
        now = timezone.now()
        if self._stretch and (
            meeting is None or meeting.pk != self._stretch[0] or now - self._stretch[1] > REPORT_EVERY
        ):
            continued = self._latest if now - self._latest < REPORT_EVERY else now
            self.report()
            self._stretch = (meeting.pk, continued) if meeting else None
        if meeting and not self._stretch:
            self._stretch = meeting.pk, now
        self._latest = now
        for visits in (self._visits, self._strangers):
            for key in [key for key, visit in visits.items() if now - visit.latest > VISIT_ENDS]:
                self._still_there(key, visits.pop(key))

    def report(self) -> None:
        """Write down that this camera was there, and whom it still saw."""
        if self._stretch and self._credential.marks_as in (Source.CAMERA, Source.KIOSK):
            hub.write(meetings.cover, self._stretch[0], self._credential.kiosk, self._stretch[1], self._latest)
        for person, visit in list(self._visits.items()):
            self._still_there(person, visit)

    def _still_there(self, person: int, visit: Visit) -> None:
        # Where nobody watches, a photo could take the person's place and keep them "there" all day.
        if visit.mark and visit.meeting and not self._credential.is_challenged:
            hub.write(marking.still_there, visit.meeting, person, visit.latest)

    def saw(
        self, gallery: Gallery, meeting: Meeting | None, frame: Picture, track: Track, member: Member | None
    ) -> dict[str, str]:
        """Returns what to tell the camera about this face: the challenge, or the mark once it is committed."""
        if member is None:
            if track.settled and self._credential.only_person is None:
                self._visit(self._strangers, track.id, gallery, frame, track, None)
            asked = {v.challenge.track: v.challenge.direction for v in self._visits.values() if v.challenge}
            return {"challenge": asked[track.id]} if track.id in asked else {}
        if stranger := self._strangers.pop(track.id, None):
            hub.write(_take_back, stranger.sighting)
        visit = self._visit(self._visits, member.pk, gallery, frame, track, member.pk)
        if meeting is None or self._credential.marks_as is None:
            visit.challenge = None
            return {}
        if visit.meeting != meeting.pk or _failed(visit.mark):
            visit.meeting, visit.mark = meeting.pk, None
        if visit.mark is None:
            if self._credential.is_challenged:
                if visit.challenge is None or not visit.challenge.applies_to(track):
                    visit.challenge = Challenge(track)
                if not visit.challenge.is_met_by(frame, track):
                    return {"challenge": visit.challenge.direction}
                # A photo that was left in view must not make its owner early.
                visit.challenge, visit.since = None, max(visit.since, self._latest - LONGEST_CHECK_IN)
            at = max(visit.since, meeting.opens)
            visit.mark = hub.write(_check_in, meeting.pk, member.pk, at, self._credential.marks_as, visit.sighting)
        mark = visit.mark.result() if visit.mark.done() and not _failed(visit.mark) else None
        return {"mark": str(mark.status)} if mark else {}

    def _visit(
        self, visits: dict[int, Visit], key: int, gallery: Gallery, frame: Picture, track: Track, person: int | None
    ) -> Visit:
        visit = visits.get(key)
        if visit is None or _failed(visit.sighting):
            since = visit.since if visit else self._latest
            seen = recording.Seen(
                person, since, track.match.score if track.match and person else None, frame, track.face
            )
            sighting = hub.write(recording.record, gallery, self._credential.kind, self._credential.name, seen)
            visit = visits[key] = Visit(since, since, sighting)
        visit.latest = self._latest
        return visit


def _check_in(
    meeting: int, person: int, at: datetime, source: Source, sighting: Future[Sighting | None]
) -> Mark | None:
    seen = sighting.result()  # It was written first, by this same thread.
    return marking.check_in(meeting, person, at, source, seen) if seen else None


def _take_back(sighting: Future[Sighting | None]) -> None:
    """A face that was unknown from afar turned out to be a member's."""
    if seen := sighting.result():
        Sighting.objects.filter(pk=seen.pk, corrected=False).delete()
