"""A camera on a wall. It can challenge nobody, so it checks in whoever is expected as soon as it names them."""

from collections.abc import Collection
from concurrent.futures import Future
from datetime import datetime, timedelta

from faceweb.attendance import self_service
from faceweb.attendance.self_service import Door, Outcome
from faceweb.live.coverage import CoverageLog
from faceweb.live.desk import Desk
from faceweb.live.outbox import has_failed, outbox, written
from faceweb.live.visits import Visit
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.tracking import Track

NOTE_AGAIN = timedelta(minutes=5)  # for someone who stays in view, so that “last seen” follows


class FixedDesk(Desk):
    def __init__(self, door: Door, coverage: CoverageLog) -> None:
        self._door, self._coverage = door, coverage
        self._noted: dict[Visit, tuple[datetime, Future[Outcome]]] = {}

    def receive(self, visit: Visit, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        at, outcome = self._noted.get(visit, (visit.latest, None))
        if outcome is None or has_failed(outcome) or visit.latest - at > NOTE_AGAIN:
            theirs = [meeting for meeting in meetings if meeting.gallery_id in visit.sightings]
            outcome = outbox.put(self._arrive, visit, visit.latest, theirs)
            self._noted[visit] = visit.latest, outcome
            self._coverage.watch(outcome)
        result = written(outcome)
        return {"mark": result.marks[0].status} if result and result.marks else {}

    def end_visits(self, visits: Collection[Visit]) -> None:
        for visit in visits:
            self._noted.pop(visit, None)

    def _arrive(self, visit: Visit, at: datetime, meetings: list[Meeting]) -> Outcome:
        assert visit.member
        return self_service.arrive(self._door, visit.member.pk, at, meetings, visit.written_sightings())
