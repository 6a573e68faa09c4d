"""News that meetings have changed, so that their marks are judged again."""

from collections.abc import Collection

from django.dispatch import Signal

from faceweb.accounts.models import User
from faceweb.schedule.models import Meeting

meetings_changed = Signal()


def announce(meetings: Collection[Meeting], by: User | None, cause: str) -> None:
    """Give a meeting that has moved both as it was and as it is: its neighbours at either time are affected."""
    if meetings:
        meetings_changed.send(None, meetings=meetings, by=by, cause=cause)
