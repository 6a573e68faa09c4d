"""A kiosk, or a member's own browser: a face must pass the challenge first, and is then greeted."""

from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import translation

from faceweb.attendance import self_service
from faceweb.attendance.self_service import Door, Offer, Outcome
from faceweb.history import attempts, recording
from faceweb.history.models import Sighting
from faceweb.live import greetings
from faceweb.live.challenge import Attempts
from faceweb.live.coverage import CoverageLog
from faceweb.live.desk import Desk
from faceweb.live.outbox import has_failed, outbox, written
from faceweb.live.trackers import SAME_FACE, Detection
from faceweb.live.visits import Visit
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.tracking import Track

MAX_CHALLENGE = timedelta(seconds=20)
AS_NEAR = 0.8  # a face this wide, relative to the widest, stands at the camera too
TIME_TO_READ = timedelta(seconds=3)  # a greeting, before it is the turn of someone who stands beside them


@dataclass
class _Attendee:
    """A member whose turn it is, or was."""

    visit: Visit
    attempts: Attempts | None  # until they have passed
    asked_until: datetime
    outcome: Future[Outcome | None] | None = None  # None in it: they passed, but were paused by then
    sightings: dict[int, Sighting | None] = field(default_factory=dict)  # by gallery
    _greeting: dict[str, Any] = field(default_factory=dict)
    _greeting_is_for: object = None

    @property
    def choices(self) -> dict[str, Offer]:
        outcome = written(self.outcome)
        return {f"{self.visit.number}-{index}": offer for index, offer in enumerate(outcome.offers if outcome else [])}

    @property
    def is_served(self) -> bool:
        return not self.choices and self.visit.latest - self.asked_until > TIME_TO_READ

    @property
    def must_try_again(self) -> bool:
        if self.attempts or self.outcome is None or not self.outcome.done():
            return False
        return has_failed(self.outcome) or self.outcome.result() is None

    def greeting(self, language: str) -> dict[str, Any]:
        """Many frames carry the same one, so it is put into words once."""
        state = self.attempts, self.outcome, written(self.outcome), language
        if state != self._greeting_is_for:
            with translation.override(language):
                self._greeting, self._greeting_is_for = self._new_greeting(), state
        return self._greeting

    def _new_greeting(self) -> dict[str, Any]:
        assert self.visit.member
        name = self.visit.member.name
        if self.attempts:
            return greetings.paused(name)
        if (outcome := written(self.outcome)) is None:
            return greetings.unsaved(name)
        choices = [{"id": choice, "label": str(offer.label)} for choice, offer in self.choices.items()]
        return greetings.after(outcome, name) | {"choices": choices}


class UnattendedDesk(Desk):
    """It serves one person at a time, the nearest, so that those who wait behind them fail nothing.

    It never notes that someone is still there: a photo could take their place and keep them “there” all day.
    """

    def __init__(self, door: Door, coverage: CoverageLog) -> None:
        self._door, self._coverage = door, coverage
        self._attendees: dict[int, _Attendee] = {}  # by person
        self._person: int | None = None  # whose turn it is
        self._track: Track | None = None  # and their face, when it was last named
        self._is_someone_else_in_front = False

    @property
    def _current(self) -> _Attendee | None:
        return self._attendees.get(self._person) if self._person else None

    @property
    def challenged(self) -> dict[int, bool]:
        """Only the frame that completes a movement has to prove who made it. That keeps the others cheap."""
        attendee = self._current
        if attendee is None or attendee.attempts is None or attendee.attempts.is_paused or self._track is None:
            return {}
        return {self._track.id: attendee.attempts.is_confirming}

    def see(self, detections: list[Detection]) -> None:
        if detections:
            self._choose_whose_turn(detections)
        in_front = self._current if detections and not self._is_someone_else_in_front else None
        for attendee in self._attendees.values():
            if attendee.attempts:
                attendee.attempts.note_presence(attendee is in_front)

    def _choose_whose_turn(self, detections: list[Detection]) -> None:
        widest = max(detection.track.face.box.width for detection in detections)
        in_front = [detection for detection in detections if detection.track.face.box.width >= AS_NEAR * widest]
        chosen = max(in_front, key=self._priority)
        track = chosen.track
        if chosen.member:
            self._person, self._track = chosen.member.pk, track
        self._is_someone_else_in_front = not chosen.member and not self._is_current_track(track)
        attendee = self._current
        may_be_them = not self._is_someone_else_in_front and (chosen.member or track.resembles or track.flaw)
        if attendee and attendee.attempts is None and not may_be_them:
            self._person = self._track = None  # The greeting ends, and must not come back when this face has gone.

    def _priority(self, detection: Detection) -> tuple[bool, bool, bool, float]:
        """Of faces that are about as near, one keeps its turn until it is served."""
        has_turn = detection.member.pk == self._person if detection.member else self._is_current_track(detection.track)
        person = self._person if has_turn else detection.member and detection.member.pk
        attendee = self._attendees.get(person) if person else None
        is_waiting = person is not None and not (attendee and attendee.is_served)
        return is_waiting, has_turn, person is not None, detection.track.face.box.width

    def _is_current_track(self, track: Track) -> bool:
        return self._track is not None and track.id == self._track.id and not track.settled

    def receive(self, visit: Visit, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        assert visit.member
        attendee = self._attendees.get(visit.member.pk)
        if visit.member.pk == self._person and not self._is_someone_else_in_front:
            if attendee is None or attendee.must_try_again:
                attendee = self._attendees[visit.member.pk] = _Attendee(
                    visit, Attempts(visit, self._door.source), visit.latest
                )
            self._challenge(attendee, frame, track, meetings)
            if attendee.attempts:
                return attendee.attempts.prompt
        outcome = written(attendee.outcome) if attendee else None
        return {"mark": outcome.marks[0].status} if outcome and outcome.marks else {}

    def receive_unnamed(self, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        """A head that is turned far may lose its name for a moment, and must not lose its prompt too."""
        attendee = self._current
        if attendee is None or self._track is None:
            return {}
        if attendee.attempts and track.id == self._track.id:
            attendee.attempts.note_unnamed()
        if track.resembles == str(self._person) and self._is_current_track(track):
            self._challenge(attendee, frame, track, meetings)
        is_in_place = self._is_current_track(track) or track.face.box.overlap(self._track.face.box) > SAME_FACE
        return attendee.attempts.prompt if attendee.attempts and is_in_place else {}

    def _challenge(self, attendee: _Attendee, frame: Picture, track: Track, meetings: list[Meeting]) -> None:
        if attendee.attempts is None:
            return
        if not attendee.attempts.is_paused:
            attendee.asked_until = attendee.visit.latest
        if attendee.attempts.is_met_by(frame, track):
            attendee.attempts = None
            self._await(attendee, outbox.put(self._arrive, attendee, attendee.visit.latest, meetings))

    def greeting(self, language: str) -> dict[str, Any] | None:
        """For the person whose turn it is. It stays when they have gone, but only until the next face appears."""
        attendee = self._current
        if attendee is None or self._is_someone_else_in_front:
            return None
        if attendee.attempts:
            return attendee.greeting(language) if attendee.attempts.is_paused else None
        return attendee.greeting(language) if written(attendee.outcome) or outbox.is_behind else None

    def choose(self, choice: str, now: datetime) -> None:
        for attendee in self._attendees.values():
            if offer := attendee.choices.get(choice):
                attendee.asked_until = now
                self._await(attendee, outbox.put(self._accept, attendee, now, offer))

    def end_visits(self, visits: Collection[Visit]) -> None:
        for visit in visits:
            assert visit.member
            attendee = self._attendees.pop(visit.member.pk, None)
            if attendee and attendee.attempts:
                attendee.attempts.end()
            if visit.member.pk == self._person:
                self._person = self._track = None

    def _await(self, attendee: _Attendee, outcome: Future[Outcome | None]) -> None:
        attendee.outcome = outcome
        self._coverage.watch(outcome)

    @transaction.atomic
    def _arrive(self, attendee: _Attendee, passed: datetime, meetings: list[Meeting]) -> Outcome | None:
        visit, camera = attendee.visit, attendee.visit.credential
        assert visit.member
        if not attempts.admit(camera.kind, visit.member.pk, passed):
            return None
        # A photo that was left in view must not make its owner early.
        at = max(visit.since, passed - MAX_CHALLENGE)
        attendee.sightings = {
            seen.gallery: recording.record(camera.kind, camera.name, replace(seen, at=at)) for seen in visit.seen
        }
        theirs = [meeting for meeting in meetings if meeting.gallery_id in attendee.sightings]
        return self_service.arrive(self._door, visit.member.pk, at, theirs, attendee.sightings)

    def _accept(self, attendee: _Attendee, at: datetime, offer: Offer) -> Outcome | None:
        assert attendee.visit.member
        return self_service.accept(self._door, attendee.visit.member.pk, at, offer, attendee.sightings)
