"""A kiosk, or a member's own browser: a face must pass the challenge first, and is then greeted."""

from collections.abc import Collection
from concurrent.futures import Future
from datetime import datetime, timedelta
from typing import Any

from faceweb.attendance import self_service
from faceweb.attendance.self_service import Door, Offer, Outcome
from faceweb.live import greetings
from faceweb.live.challenge import Challenge
from faceweb.live.coverage import CoverageLog
from faceweb.live.desk import Desk
from faceweb.live.outbox import has_failed, outbox, written
from faceweb.live.visits import Visit
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.tracking import Track

MAX_CHALLENGE = timedelta(seconds=20)


class UnattendedDesk(Desk):
    """It never notes that someone is still there: a photo could take their place and keep them “there” all day."""

    def __init__(self, door: Door, coverage: CoverageLog) -> None:
        self._door, self._coverage = door, coverage
        self._challenges: dict[Visit, Challenge] = {}
        self._outcomes: dict[Visit, Future[Outcome]] = {}

    @property
    def challenges(self) -> dict[int, str]:
        return {challenge.track: challenge.direction for challenge in self._challenges.values()}

    def receive(self, visit: Visit, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        if visit not in self._outcomes or has_failed(self._outcomes[visit]):
            if visit not in self._challenges or not self._challenges[visit].applies_to(track):
                self._challenges[visit] = Challenge(track)
            if not self._challenges[visit].is_met_by(frame, track):
                return {"challenge": self._challenges[visit].direction}
            del self._challenges[visit]
            # A photo that was left in view must not make its owner early.
            at = max(visit.since, visit.latest - MAX_CHALLENGE)
            theirs = [meeting for meeting in meetings if meeting.gallery_id in visit.sightings]
            self._await(visit, outbox.put(self._arrive, visit, at, theirs))
        outcome = written(self._outcomes[visit])
        return {"mark": outcome.marks[0].status} if outcome and outcome.marks else {}

    def greeting(self) -> dict[str, Any] | None:
        """For whoever passed the challenge last, until somebody else is seen after they have gone."""
        visit = max(self._outcomes, key=lambda each: (each.latest, each.number), default=None)
        if visit is None or any(other.latest >= visit.latest for other in self._challenges):
            return None
        assert visit.member
        outcome = written(self._outcomes[visit])
        if outcome is None:
            return greetings.unsaved(visit.member.name) if outbox.is_behind else None
        choices = [{"id": choice, "label": offer.label} for choice, offer in _choices(visit, outcome).items()]
        return greetings.after(outcome, visit.member.name) | {"choices": choices}

    def choose(self, choice: str, now: datetime) -> None:
        for visit, outcome in list(self._outcomes.items()):
            if offer := _choices(visit, written(outcome)).get(choice):
                self._await(visit, outbox.put(self._accept, visit, now, offer))

    def see_off(self, visits: Collection[Visit]) -> None:
        for visit in visits:
            self._challenges.pop(visit, None)
            self._outcomes.pop(visit, None)

    def _await(self, visit: Visit, outcome: Future[Outcome]) -> None:
        self._outcomes[visit] = outcome
        self._coverage.watch(outcome)

    def _arrive(self, visit: Visit, at: datetime, meetings: list[Meeting]) -> Outcome:
        assert visit.member
        return self_service.arrive(self._door, visit.member.pk, at, meetings, visit.written_sightings())

    def _accept(self, visit: Visit, at: datetime, offer: Offer) -> Outcome:
        assert visit.member
        return self_service.accept(self._door, visit.member.pk, at, offer, visit.written_sightings())


def _choices(visit: Visit, outcome: Outcome | None) -> dict[str, Offer]:
    return {f"{visit.number}-{index}": offer for index, offer in enumerate(outcome.offers if outcome else [])}
