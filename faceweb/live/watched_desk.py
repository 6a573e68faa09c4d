"""A camera that staff are watching: whoever it names is checked in at once."""

from collections.abc import Collection
from concurrent.futures import Future
from datetime import datetime

from django.db import transaction

from faceweb.attendance import check_ins, taps
from faceweb.attendance.models import CheckIn, Mark
from faceweb.history.models import Sighting
from faceweb.live.coverage import CoverageLog
from faceweb.live.desk import Desk
from faceweb.live.outbox import Batch, Stage, has_failed, outbox, written
from faceweb.live.visits import Visit
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.tracking import Track

Outcome = tuple[CheckIn | None, str | None]  # and the status of their mark
TRY_AGAIN: Outcome = (None, "")


class WatchedDesk(Desk):
    def __init__(self, coverage: CoverageLog) -> None:
        self._coverage = coverage
        self._arrivals: dict[Visit, Future[Outcome]] = {}
        self._departed: dict[Visit, Future[Outcome]] = {}  # since the last note

    def receive(self, visit: Visit, frame: Picture, track: Track, meetings: list[Meeting]) -> dict[str, str]:
        earlier = self._arrivals.get(visit)
        if meetings and (earlier is None or has_failed(earlier) or written(earlier) is TRY_AGAIN):
            self._arrivals[visit] = outbox.add(CHECK_INS, (meetings[0], visit))
            self._coverage.watch(self._arrivals[visit])
        _, status = written(self._arrivals.get(visit)) or (None, None)
        return {"mark": status} if status else {}

    def note_who_is_still_there(self) -> None:
        """For everyone at once, since each write judges the meeting again."""
        visits, self._departed = self._arrivals | self._departed, {}
        if visits:
            outbox.add(STAYS, {arrival: visit.latest for visit, arrival in visits.items()})

    def end_visits(self, visits: Collection[Visit]) -> None:
        self._departed |= {visit: self._arrivals.pop(visit) for visit in visits if visit in self._arrivals}


@transaction.atomic
def _check_in(named: list[tuple[Meeting, Visit]]) -> list[Outcome]:
    arrivals = {visit: _arrival(meeting, visit) for meeting, visit in named}
    last_named = {visit: (arrival.person, visit.latest) for visit, arrival in arrivals.items()}
    undone = taps.just_undone(last_named.values())
    for visit in [each for each in arrivals if last_named[each] in undone]:
        # The name may rest on what that tap taught. If it is really them, the next model names them too.
        if sighting := arrivals.pop(visit).sighting:
            Sighting.objects.filter(pk=sighting.pk).delete()
        transaction.on_commit(visit.sightings.clear)
    made = dict(zip(arrivals, check_ins.seen_by_staff_cameras(list(arrivals.values())), strict=True))
    marks = Mark.objects.filter(
        meeting__in={each.meeting.pk for each in arrivals.values()},
        person__in={each.person for each in arrivals.values()},
    )
    statuses = {
        (meeting, person): status for meeting, person, status in marks.values_list("meeting", "person", "status")
    }
    outcomes: dict[Visit, Outcome] = {
        visit: (made[visit], statuses.get((each.meeting.pk, each.person)) if made[visit] else None)
        for visit, each in arrivals.items()
    }
    return [outcomes.get(visit, TRY_AGAIN) for _, visit in named]


def _arrival(meeting: Meeting, visit: Visit) -> check_ins.Arrival:
    assert visit.member
    return check_ins.Arrival(meeting, visit.member.pk, visit.since, visit.written_sightings().get(meeting.gallery_id))


def _still_there(notes: list[dict[Future[Outcome], datetime]]) -> list[None]:
    last_seen = [(written(outcome) or (None, None), until) for note in notes for outcome, until in note.items()]
    if stays := {check_in: until for (check_in, _), until in last_seen if check_in and until > check_in.until}:
        check_ins.still_there(stays)
    return [None] * len(notes)


CHECK_INS, STAYS = Batch(Stage.CHECK_INS, _check_in), Batch(Stage.STAYS, _still_there)
