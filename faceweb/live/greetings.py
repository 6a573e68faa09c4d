"""What to tell someone who has passed the challenge."""

from datetime import datetime
from typing import Any

from faceweb.attendance.models import Direction, Mark, Status
from faceweb.attendance.self_service import Outcome


def after(outcome: Outcome, name: str) -> dict[str, Any]:
    """`done` says that something was recorded, so that the person may go."""
    if not outcome.marks:
        return _greeting(f"Hello, {name}. You are not checked in.", "No meeting here expects you now.")
    mark = outcome.marks[0]
    meetings = " and ".join(f"{each.meeting}, {each.meeting.gallery}" for each in outcome.marks)
    if not mark.attended:
        return _greeting(f"Hello, {name}. Staff have marked you {mark.status}. Please speak to them.", meetings)
    if outcome.direction == Direction.OUT:
        return _greeting(f"Goodbye, {name}. You are checked out.", _at(mark, mark.last_seen, meetings), done=True)
    if outcome.direction == Direction.IN:
        is_late = mark.status == Status.LATE and mark.first_seen == mark.last_seen
        text = f"Hello, {name}. You are checked in{', late' if is_late else ''}."
        return _greeting(text, _at(mark, mark.last_seen, meetings), done=True)
    if mark.left:
        return _greeting(f"Hello, {name}. You are out.", _at(mark, mark.last_seen, meetings, "since"))
    return _greeting(f"Hello, {name}. You are in.", _at(mark, mark.last_seen, meetings, "since"))


def unsaved(name: str) -> dict[str, Any]:
    detail = "The server cannot save just now, and will as soon as it can. If you are checking out, tell the staff."
    return _greeting(f"Hello, {name}. You have been seen.", detail) | {"choices": []}


def _greeting(text: str, detail: str, *, done: bool = False) -> dict[str, Any]:
    return {"text": text, "detail": detail, "done": done}


def _at(mark: Mark, moment: datetime | None, meetings: str, word: str = "at") -> str:
    return f"{meetings}, {word} {moment.astimezone(mark.meeting.gallery.zone):%H:%M}" if moment else meetings
