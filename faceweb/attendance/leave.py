"""Excusing someone for a period."""

from django.db import transaction
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.attendance import marks
from faceweb.attendance.models import Leave


@transaction.atomic
def grant(leave: Leave) -> int:
    """Returns how many marks that changes now. It also covers meetings that are added or moved later."""
    leave.save()
    return _judge(leave, leave.by, "")


@transaction.atomic
def withdraw(leave: Leave, by: User | None) -> int:
    leave.delete()
    return _judge(leave, by, gettext_noop("Leave was withdrawn."))


def _judge(leave: Leave, by: User | None, cause: str) -> int:
    meetings = leave.gallery.meetings.filter(day__range=(leave.first_day, leave.last_day))
    return marks.judge_people(meetings.values_list("pk", flat=True), [leave.person_id], by, cause)
