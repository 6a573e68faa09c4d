"""Reading a timetable file of any format."""

import re
from typing import IO

from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.core import tables
from faceweb.core.errors import RefusedError
from faceweb.schedule.importing.contents import Contents
from faceweb.schedule.importing.tables import read_table

MAX_CALENDAR_BYTES = 3 * 2**20
CALENDAR_START = re.compile(rb"(\xef\xbb\xbf)?\s*BEGIN:VCALENDAR", re.IGNORECASE)


def read_timetable(file: IO[bytes], encoding: str | None = None, date_order: str | None = None) -> Contents:
    data = file.read(tables.MAX_BYTES + 1)
    if not CALENDAR_START.match(data):
        contents = read_table(data, encoding, date_order)
    elif len(data) > MAX_CALENDAR_BYTES:
        megabytes = MAX_CALENDAR_BYTES // 2**20
        raise RefusedError(
            _("The calendar is larger than %(megabytes)s MB. Export a shorter period.") % {"megabytes": megabytes}
        )
    else:
        from faceweb.schedule.importing.calendars import read_calendar  # slow to import

        contents = read_calendar(data, timezone.localdate())
    if not contents.events:
        raise RefusedError(" ".join([_("The file has no meetings."), *contents.notes]))
    return contents
