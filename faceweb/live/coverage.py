"""Noting that a camera was there, so that a gap is never taken for everyone's absence."""

from collections.abc import Collection
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from faceweb.attendance import check_ins
from faceweb.attendance.models import Source
from faceweb.devices.models import Key
from faceweb.live.credentials import Credential
from faceweb.live.outbox import Batch, Stage, has_failed, outbox

MAX_PAUSE = timedelta(seconds=20)  # between two frames of one stretch


class CoverageLog:
    """A stretch is marked as ended only after all that was seen in it has been written."""

    def __init__(self, credential: Credential) -> None:
        self._key = credential.key
        self._covers = credential.checks_in_as in (Source.CAMERA, Source.KIOSK, Source.FIXED)
        self._since: dict[int, datetime] = {}  # by meeting
        self._last_frame: datetime | None = None
        self._reported: datetime | None = None
        self._lost_something = False

    def frame(self, now: datetime, meetings: Collection[int]) -> bool:
        """Note a frame for these open meetings. Returns whether a report went out, which is every few seconds."""
        self.keep_only(meetings, now)
        self._last_frame = now
        new = [meeting for meeting in meetings if self._covers and meeting not in self._since]
        self._since |= dict.fromkeys(new, now)
        if not new and self._reported and abs(now - self._reported) < Key.HEARD_EVERY:
            return False
        self._reported = now
        for meeting in self._since:
            self._report(meeting, ended=False)
        if self._key:
            outbox.add(HEARD, (self._key, now), replacing=(HEARD, self._key))
        return True

    def has_paused(self, now: datetime) -> bool:
        return self._last_frame is None or abs(now - self._last_frame) > MAX_PAUSE

    def keep_only(self, meetings: Collection[int], now: datetime) -> None:
        """End the stretches of all other meetings; and every stretch, if frames have stopped coming."""
        for meeting in [each for each in self._since if self.has_paused(now) or each not in meetings]:
            self._report(meeting, ended=True)
            del self._since[meeting]

    def close(self, *, cut_off: bool) -> None:
        for meeting in self._since:
            self._report(meeting, ended=not cut_off)
        self._since = {}

    def watch(self, check_in: Future[Any]) -> None:
        """If this write fails, staff must confirm the meeting."""

        def note(done: Future[Any]) -> None:
            self._lost_something |= has_failed(done)

        check_in.add_done_callback(note)

    def _report(self, meeting: int, *, ended: bool) -> None:
        assert self._last_frame
        stretch = check_ins.CoveredStretch(meeting, self._key, self._since[meeting], self._last_frame, ended=False)
        if ended:  # Not in a batch, which could overtake this camera's check-ins.
            outbox.put(self._end, stretch, replacing=(self, meeting, stretch.since))
        else:
            outbox.add(COVERAGE, stretch, replacing=(self, meeting, stretch.since))

    def _end(self, stretch: check_ins.CoveredStretch) -> None:
        check_ins.cover_all([replace(stretch, ended=not self._lost_something)])


def _cover(stretches: list[check_ins.CoveredStretch]) -> list[None]:
    check_ins.cover_all(stretches)
    return [None] * len(stretches)


@transaction.atomic
def _heard(keys: list[tuple[int, datetime]]) -> list[int]:
    return [Key.objects.filter(pk=key).update(last_heard=at) for key, at in sorted(keys)]


COVERAGE, HEARD = Batch(Stage.COVERAGE, _cover), Batch(Stage.HEARD, _heard)
