"""The statuses as buttons and narrow columns show them."""

from dataclasses import dataclass

from django.utils.translation import pgettext

from faceweb.attendance.models import Status


@dataclass(frozen=True)
class StatusChoice:
    value: str
    label: str
    initial: str


def status_choices() -> list[StatusChoice]:
    """They are translated here once, and not again in each of hundreds of rows."""
    initials = {
        # Translators: P, L, E and A are one or two letters each, and must all differ.
        Status.PRESENT: pgettext("short for Present", "P"),
        Status.LATE: pgettext("short for Late", "L"),
        Status.EXCUSED: pgettext("short for Excused", "E"),
        Status.ABSENT: pgettext("short for Absent", "A"),
    }
    return [StatusChoice(status.value, str(status.label), initials[status]) for status in Status]
