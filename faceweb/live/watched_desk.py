"""A camera that staff are watching: whoever it names is checked in at once."""

from collections.abc import Collection
from concurrent.futures import Future
from datetime import datetime

from faceweb.attendance import check_ins, taps
from faceweb.attendance.models import CheckIn
from faceweb.history.models import Sighting
from faceweb.live.coverage import CoverageLog
from faceweb.live.desk import Desk
from faceweb.live.outbox import has_failed, outbox, written
from faceweb.live.visits import Visit
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.tracking import Track

Arrival = tuple[CheckIn | None, str | None]  # and the status of their mark
TRY_AGAIN: Arrival = (None, "")


class WatchedDesk(Desk):
    def __init__(self, coverage: CoverageLog) -> None:
        self._coverage = coverage
        self._arrivals: dict[Visit, Future[Arrival]] = {}
        self._departed: dict[Visit, Future[Arrival]] = {}  # since the last note

    def receive(self, visit: Visit, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        earlier = self._arrivals.get(visit)
        if meetings and (earlier is None or has_failed(earlier) or written(earlier) is TRY_AGAIN):
            self._arrivals[visit] = outbox.put(_check_in, meetings[0], visit)
            self._coverage.watch(self._arrivals[visit])
        _, status = written(self._arrivals.get(visit)) or (None, None)
        return {"mark": status} if status else {}

    def note_who_is_still_there(self) -> None:
        """For everyone at once, since each write judges the meeting again."""
        visits, self._departed = self._arrivals | self._departed, {}
        if visits:
            outbox.put(_still_there, {arrival: visit.latest for visit, arrival in visits.items()})

    def see_off(self, visits: Collection[Visit]) -> None:
        self._departed |= {visit: self._arrivals.pop(visit) for visit in visits if visit in self._arrivals}


def _check_in(meeting: Meeting, visit: Visit) -> Arrival:
    assert visit.member
    sighting = visit.written_sightings().get(meeting.gallery_id)
    if taps.was_just_undone(visit.member.pk, visit.latest):
        # The name may rest on what that tap taught. If it is really them, the next model names them too.
        Sighting.objects.filter(pk=sighting.pk if sighting else 0).delete()
        visit.sightings = {}
        return TRY_AGAIN
    check_in = check_ins.seen_by_staff_camera(meeting, visit.member.pk, visit.since, sighting)
    status = meeting.marks.filter(person=visit.member.pk).values_list("status", flat=True).first()
    return check_in, status if check_in else None


def _still_there(last_seen: dict[Future[Arrival], datetime]) -> None:
    arrivals = [(written(arrival) or (None, None), until) for arrival, until in last_seen.items()]
    if stays := {check_in: until for (check_in, _), until in arrivals if check_in and until > check_in.until}:
        check_ins.still_there(stays)
