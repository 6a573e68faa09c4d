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
from faceweb.live.trackers import SAME_FACE, Sight
from faceweb.live.visits import Visit
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.tracking import Track

MAX_CHALLENGE = timedelta(seconds=20)
AS_NEAR = 0.8  # a face this wide, relative to the widest, stands at the camera too
TIME_TO_READ = timedelta(seconds=3)  # a greeting, before it is the turn of someone who stands beside them


@dataclass
class _Guest:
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
        self._guests: dict[int, _Guest] = {}  # by person
        self._person: int | None = None  # whose turn it is
        self._track: Track | None = None  # and their face, when it was last named
        self._is_someone_else_in_front = False

    @property
    def _current(self) -> _Guest | None:
        return self._guests.get(self._person) if self._person else None

    @property
    def challenged(self) -> dict[int, bool]:
        """Only the frame that completes a movement has to prove who made it. That keeps the others cheap."""
        guest = self._current
        if guest is None or guest.attempts is None or guest.attempts.is_paused or self._track is None:
            return {}
        return {self._track.id: guest.attempts.is_confirming}

    def see(self, sights: list[Sight]) -> None:
        if sights:
            self._choose_whose_turn(sights)
        in_front = self._current if sights and not self._is_someone_else_in_front else None
        for guest in self._guests.values():
            if guest.attempts:
                guest.attempts.note_presence(guest is in_front)

    def _choose_whose_turn(self, sights: list[Sight]) -> None:
        widest = max(sight.track.face.box.width for sight in sights)
        in_front = [sight for sight in sights if sight.track.face.box.width >= AS_NEAR * widest]
        chosen = max(in_front, key=self._claim)
        track = chosen.track
        if chosen.member:
            self._person, self._track = chosen.member.pk, track
        self._is_someone_else_in_front = not chosen.member and not self._is_current_track(track)
        guest = self._current
        may_be_them = not self._is_someone_else_in_front and (chosen.member or track.resembles or track.flaw)
        if guest and guest.attempts is None and not may_be_them:
            self._person = self._track = None  # The greeting ends, and must not come back when this face has gone.

    def _claim(self, sight: Sight) -> tuple[bool, bool, bool, float]:
        """Of faces that are about as near, one keeps its turn until it is served."""
        has_turn = sight.member.pk == self._person if sight.member else self._is_current_track(sight.track)
        person = self._person if has_turn else sight.member and sight.member.pk
        guest = self._guests.get(person) if person else None
        is_waiting = person is not None and not (guest and guest.is_served)
        return is_waiting, has_turn, person is not None, sight.track.face.box.width

    def _is_current_track(self, track: Track) -> bool:
        return self._track is not None and track.id == self._track.id and not track.settled

    def receive(self, visit: Visit, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        assert visit.member
        guest = self._guests.get(visit.member.pk)
        if visit.member.pk == self._person and not self._is_someone_else_in_front:
            if guest is None or guest.must_try_again:
                guest = self._guests[visit.member.pk] = _Guest(visit, Attempts(visit, self._door.source), visit.latest)
            self._challenge(guest, frame, track, meetings)
            if guest.attempts:
                return guest.attempts.prompt
        outcome = written(guest.outcome) if guest else None
        return {"mark": outcome.marks[0].status} if outcome and outcome.marks else {}

    def receive_unnamed(self, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        """A head that is turned far may lose its name for a moment, and must not lose its prompt too."""
        guest = self._current
        if guest is None or self._track is None:
            return {}
        if guest.attempts and track.id == self._track.id:
            guest.attempts.note_unnamed()
        if track.resembles == str(self._person) and self._is_current_track(track):
            self._challenge(guest, frame, track, meetings)
        is_in_place = self._is_current_track(track) or track.face.box.overlap(self._track.face.box) > SAME_FACE
        return guest.attempts.prompt if guest.attempts and is_in_place else {}

    def _challenge(self, guest: _Guest, frame: Picture, track: Track, meetings: list[Meeting]) -> None:
        if guest.attempts is None:
            return
        if not guest.attempts.is_paused:
            guest.asked_until = guest.visit.latest
        if guest.attempts.is_met_by(frame, track):
            guest.attempts = None
            self._await(guest, outbox.put(self._arrive, guest, guest.visit.latest, meetings))

    def greeting(self, language: str) -> dict[str, Any] | None:
        """For the person whose turn it is. It stays when they have gone, but only until the next face appears."""
        guest = self._current
        if guest is None or self._is_someone_else_in_front:
            return None
        if guest.attempts:
            return guest.greeting(language) if guest.attempts.is_paused else None
        return guest.greeting(language) if written(guest.outcome) or outbox.is_behind else None

    def choose(self, choice: str, now: datetime) -> None:
        for guest in self._guests.values():
            if offer := guest.choices.get(choice):
                guest.asked_until = now
                self._await(guest, outbox.put(self._accept, guest, now, offer))

    def see_off(self, visits: Collection[Visit]) -> None:
        for visit in visits:
            assert visit.member
            guest = self._guests.pop(visit.member.pk, None)
            if guest and guest.attempts:
                guest.attempts.end()
            if visit.member.pk == self._person:
                self._person = self._track = None

    def _await(self, guest: _Guest, outcome: Future[Outcome | None]) -> None:
        guest.outcome = outcome
        self._coverage.watch(outcome)

    @transaction.atomic
    def _arrive(self, guest: _Guest, passed: datetime, meetings: list[Meeting]) -> Outcome | None:
        visit, camera = guest.visit, guest.visit.credential
        assert visit.member
        if not attempts.admit(camera.kind, visit.member.pk, passed):
            return None
        # A photo that was left in view must not make its owner early.
        at = max(visit.since, passed - MAX_CHALLENGE)
        guest.sightings = {
            seen.gallery: recording.record(camera.kind, camera.name, replace(seen, at=at)) for seen in visit.seen
        }
        theirs = [meeting for meeting in meetings if meeting.gallery_id in guest.sightings]
        return self_service.arrive(self._door, visit.member.pk, at, theirs, guest.sightings)

    def _accept(self, guest: _Guest, at: datetime, offer: Offer) -> Outcome | None:
        assert guest.visit.member
        return self_service.accept(self._door, guest.visit.member.pk, at, offer, guest.sightings)
