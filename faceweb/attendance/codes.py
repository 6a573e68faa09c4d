"""The code on a meeting's screen. It changes every few seconds, so knowing it shows that someone is in the room.

A scan is checked at once and kept in the browser's session. Signing in and showing a face can then take their time.
"""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.contrib.sessions.backends.base import SessionBase
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from faceweb.devices.models import Pairing
from faceweb.schedule.models import Meeting

STEP_SECONDS = 5
STEPS_ACCEPTED = 5  # So a code works for 20 to 25 seconds from when it appears.
TYPED_LENGTH, SCANNED_LENGTH = 6, 16  # Guesses at the short one are throttled; the QR's cannot be guessed.
SCAN_LASTS = timedelta(minutes=5)
SESSION_KEY = "scans"


@dataclass(frozen=True)
class Scan:
    meeting: int
    at: datetime


def current(meeting: Meeting) -> str:
    """What the QR holds. Its first characters are shown, to be typed."""
    return _code(meeting, _step_now())


def is_valid(meeting: Meeting, given: str, length: int) -> bool:
    typed, now = "".join(filter(str.isalnum, given.upper())), _step_now()
    oldest, newest = now - STEPS_ACCEPTED + 1, now + 1  # Servers' clocks differ a little.
    recent = (_code(meeting, step)[:length] for step in range(oldest, newest + 1))
    return meeting.takes_staff_camera and any(constant_time_compare(typed, code) for code in recent)


def note_scan(session: SessionBase, meeting: Meeting) -> None:
    """A second scan gives more time, and the person still arrived at the first."""
    now, earlier = timezone.now(), latest_scan(session, meeting.pk)
    first = earlier.at if earlier else now
    lasting = {key: scan for key, scan in session.get(SESSION_KEY, {}).items() if scan[1] > now.timestamp()}
    session[SESSION_KEY] = lasting | {str(meeting.pk): [first.timestamp(), (now + SCAN_LASTS).timestamp()]}


def latest_scan(session: SessionBase, meeting: int) -> Scan | None:
    first, expires = session.get(SESSION_KEY, {}).get(str(meeting), (0, 0))
    return Scan(meeting, datetime.fromtimestamp(first, UTC)) if timezone.now().timestamp() < expires else None


def _step_now() -> int:
    return int(timezone.now().timestamp() // STEP_SECONDS)


def _code(meeting: Meeting, step: int) -> str:
    signature = salted_hmac("meeting code", f"{meeting.pk} {step}", algorithm="sha256").digest()
    return "".join(Pairing.ALPHABET[byte % len(Pairing.ALPHABET)] for byte in signature[:SCANNED_LENGTH])
