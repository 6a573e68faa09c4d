"""What to tell someone who has shown who they are, in the active language."""

from typing import Any

from django.utils.formats import time_format
from django.utils.translation import gettext as _

from faceweb.attendance.models import Direction, Mark, Status
from faceweb.attendance.self_service import Outcome


def after(outcome: Outcome, name: str) -> dict[str, Any]:
    """`done` says that something was recorded, so that the person may go."""
    if not outcome.marks:
        return _greeting(_("Hello, %(name)s. You are not checked in."), name, _("No meeting here expects you now."))
    mark = outcome.marks[0]
    meetings = " · ".join(f"{each.meeting}, {each.meeting.gallery}" for each in outcome.marks)
    if not mark.attended:
        return _greeting(_marked_by_staff(mark), name, meetings)
    if outcome.direction:
        detail = _with_time(_("%(meetings)s, at %(time)s"), meetings, mark)
        return _greeting(_just_recorded(mark, outcome.direction), name, detail, done=True)
    sentence = _("Hello, %(name)s. You are out.") if mark.left else _("Hello, %(name)s. You are in.")
    return _greeting(sentence, name, _with_time(_("%(meetings)s, since %(time)s"), meetings, mark))


def unsaved(name: str) -> dict[str, Any]:
    detail = _("The server cannot save just now, and will as soon as it can. If you are checking out, tell the staff.")
    return _greeting(_("Hello, %(name)s. You have been seen."), name, detail) | {"choices": []}


def paused(name: str) -> dict[str, Any]:
    sentence = _("Sorry, %(name)s. The camera cannot check you in just now.")
    detail = _("Use your PIN, your badge or the code in the room, or ask the staff.")
    return _greeting(sentence, name, detail) | {"choices": [], "paused": True}


def _marked_by_staff(mark: Mark) -> str:
    if mark.status == Status.EXCUSED:
        return _("Hello, %(name)s. Staff have marked you excused. Please speak to them.")
    return _("Hello, %(name)s. Staff have marked you absent. Please speak to them.")


def _just_recorded(mark: Mark, direction: str) -> str:
    if direction == Direction.OUT:
        return _("Goodbye, %(name)s. You are checked out.")
    if mark.status == Status.LATE and mark.first_seen == mark.last_seen:
        return _("Hello, %(name)s. You are checked in, late.")
    return _("Hello, %(name)s. You are checked in.")


def _with_time(sentence: str, meetings: str, mark: Mark) -> str:
    if mark.last_seen is None:
        return meetings
    time = mark.last_seen.astimezone(mark.meeting.gallery.zone)
    return sentence % {"meetings": meetings, "time": time_format(time, "H:i")}


def _greeting(sentence: str, name: str, detail: str, *, done: bool = False) -> dict[str, Any]:
    return {"text": sentence % {"name": name}, "detail": detail, "done": done}
