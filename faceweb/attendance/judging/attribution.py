"""Which check-ins count at a meeting.

A tied check-in counts at its own meeting and nowhere else. Any other counts at each meeting that its device serves,
that is open and that expects the person, with one exception: where one meeting follows another, and both are open.
"""

from collections.abc import Collection, Iterable
from datetime import datetime

from faceweb.attendance.judging.facts import CheckIn, Meeting


def counted_at(meeting: Meeting, neighbours: Collection[Meeting], check_ins: Iterable[CheckIn]) -> list[CheckIn]:
    """Those of one person's check-ins, in the meeting's gallery, that count at it; earliest first."""
    theirs = sorted(check_ins, key=lambda check_in: (check_in.since, check_in.id))
    return [
        check_in
        for check_in in theirs
        if _could_count(check_in, meeting)
        and (check_in.tied or not any(_is_meant_for(other, meeting, check_in, theirs) for other in neighbours))
    ]


def _could_count(check_in: CheckIn, meeting: Meeting) -> bool:
    if check_in.tied:
        return check_in.meeting == meeting.id
    if meeting.cancelled or check_in.until < meeting.opens or check_in.since >= meeting.closes:
        return False
    # Someone who was told that they are checked in stays so, though the group or the room is changed afterwards.
    if check_in.meeting == meeting.id:
        return True
    is_served = check_in.room is None or check_in.room == meeting.room
    # Reopening a meeting must not give it what the door has recorded for others since it ended.
    return is_served and check_in.person in meeting.expected and check_in.since < meeting.ends


def _is_meant_for(other: Meeting, meeting: Meeting, check_in: CheckIn, theirs: list[CheckIn]) -> bool:
    """Whether the check-in belongs to the meeting before or after, and not to this one.

    Late in one meeting, someone who has not been there is arriving for the next. Someone who has been there may be
    leaving, like a worker at the end of a shift: they are counted at the next only if it is another gallery's.
    """
    is_elsewhere = other.gallery != meeting.gallery
    if not _could_count(check_in, other) or (is_elsewhere and check_in.room is None):
        return False
    before = [each for each in theirs if each.since < check_in.since]  # What comes later takes nothing back.
    if _follows(other, meeting):
        return check_in.since >= _handover(meeting, other) and not _was_there(meeting, other, before)
    if _follows(meeting, other):
        return check_in.since < _handover(other, meeting) or (not is_elsewhere and _was_there(other, meeting, before))
    return False


def _follows(later: Meeting, earlier: Meeting) -> bool:
    """Shifts may overlap a little. Meetings that share half of either's length are held side by side."""
    overlap = earlier.ends - later.starts
    return overlap < min(earlier.ends - earlier.starts, later.ends - later.starts) / 2


def _handover(earlier: Meeting, later: Meeting) -> datetime:
    """From when a newcomer is taken to be early for the later, and not late for the earlier."""
    return max(later.opens, earlier.starts + (later.starts - earlier.starts) / 2)


def _was_there(earlier: Meeting, later: Meeting, theirs: list[CheckIn]) -> bool:
    handover = _handover(earlier, later)
    return any(_could_count(each, earlier) and (each.tied or each.since < handover) for each in theirs)
