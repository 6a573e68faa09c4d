"""Whether the cameras may have missed someone, so that staff must confirm who was absent."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import Enum

from faceweb.attendance.judging.facts import Meeting

TOLERATED_GAP = timedelta(minutes=2)
MIN_CAMERA_TIME = timedelta(seconds=10)  # A camera that ran for less was opened by mistake.


class Doubt(Enum):
    CUT_OFF = "cut off"  # A camera may not have saved all that it saw.
    KIOSK_OFFLINE = "kiosk offline"
    BRIEF = "brief"  # The camera ran for only a few seconds.


@dataclass(frozen=True)
class Coverage:
    """A stretch during which a kiosk or, with none, a staff camera was sending frames."""

    kiosk: int | None
    since: datetime
    until: datetime
    ended: bool  # in good order, with all that it saw saved


def doubt_about(
    meeting: Meeting, coverage: Collection[Coverage], kiosks: Collection[int], *, has_other_evidence: bool
) -> Doubt | None:
    """`has_other_evidence` says that somebody was marked or checked in, but not by a staff camera."""
    if not all(stretch.ended for stretch in coverage):
        return Doubt.CUT_OFF
    # Each kiosk may stand at a door of its own, so each must have been there throughout.
    if any(_has_gap(meeting, [stretch for stretch in coverage if stretch.kiosk == kiosk]) for kiosk in kiosks):
        return Doubt.KIOSK_OFFLINE
    running = sum((stretch.until - stretch.since for stretch in coverage), timedelta())
    if coverage and running < MIN_CAMERA_TIME and not has_other_evidence:
        return Doubt.BRIEF
    return None


def _has_gap(meeting: Meeting, stretches: list[Coverage]) -> bool:
    reached, end = meeting.starts, min(meeting.ends, meeting.closes)
    for stretch in sorted(stretches, key=lambda stretch: stretch.since):
        if min(stretch.since, end) > reached + TOLERATED_GAP:
            return True
        reached = max(reached, stretch.until)
    return end > reached + TOLERATED_GAP
