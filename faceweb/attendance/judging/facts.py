"""What goes into `judge`, and what comes out. People, meetings and rooms are row numbers."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class Status(TextChoices):
    PRESENT = "present", _("Present")
    LATE = "late", _("Late")
    EXCUSED = "excused", _("Excused")
    ABSENT = "absent", _("Absent")


ATTENDED = (Status.PRESENT, Status.LATE)


class Source(TextChoices):
    CAMERA = "camera", _("Camera")
    KIOSK = "kiosk", _("Kiosk")
    REMOTE = "remote", _("Remote check-in")
    CODE = "code", _("Code and face")
    CODE_ONLY = "code only", _("Code")
    PIN = "pin", _("PIN")
    BADGE = "badge", _("Badge")
    FIXED = "fixed", _("Fixed camera, with no challenge")
    CLOSE = "close", _("Not seen by the close")
    HAND = "hand", _("By hand")
    PHOTO = "photo", _("Photo of the room")
    API = "api", _("API")
    LEAVE = "leave", pgettext_lazy("time off", "Leave")


class Direction(TextChoices):
    IN = "in", pgettext_lazy("direction", "In")
    OUT = "out", pgettext_lazy("direction", "Out")


@dataclass(frozen=True)
class Meeting:
    id: int
    gallery: int
    day: date
    opens: datetime
    starts: datetime
    ends: datetime  # as planned
    closes: datetime  # the same, unless staff finished it early or reopened it
    expected: frozenset[int]
    late_after: datetime | None = None
    room: int | None = None
    check_out: bool = False
    cancelled: bool = False
    confirmed: bool = False  # staff say that it was held, and that the rest were absent


@dataclass(frozen=True)
class CheckIn:
    id: int
    person: int
    since: datetime
    until: datetime
    source: str
    meeting: int | None = None
    tied: bool = False  # to `meeting`, whatever the time. If not, `meeting` is only what the person was told
    room: int | None = None
    direction: str = ""
    sighting: int | None = None
    reason: str = ""


@dataclass(frozen=True)
class Leave:
    person: int
    first_day: date
    last_day: date
    reason: str
    at: datetime


@dataclass(frozen=True)
class Decision:
    """With no status, staff cleared the mark: that sets aside all that was known at the time."""

    person: int
    status: str
    source: str
    reason: str
    at: datetime
    since: datetime | None = None
    until: datetime | None = None
    breaks: timedelta | None = None


@dataclass(frozen=True)
class Mark:
    status: str
    source: str
    reason: str = ""
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    worked: timedelta | None = None
    incomplete: bool = False  # a stretch lacks its start or its end, and counts for nothing
    left: bool = False  # they checked out, or staff gave the time at which they went
    sighting_id: int | None = None


@dataclass(frozen=True)
class Register:
    marks: dict[int, Mark]
    held: bool
    is_over: bool
    to_confirm: bool  # someone may have been missed, so nobody has been made absent
