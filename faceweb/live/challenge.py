"""One member's attempts at the challenge, for as long as they stand at a camera."""

import secrets
import time
from concurrent.futures import Future

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_noop

from faceweb.attendance.models import Source
from faceweb.core.wording import HINTS
from faceweb.history import attempts
from faceweb.live.outbox import outbox, written
from faceweb.live.visits import Visit
from recognition.challenge import LONG, MOVES, SHORT, Challenge, Failure, Pose
from recognition.head_check import HeadCheck
from recognition.picture import Picture
from recognition.quality import Flaw
from recognition.tracking import Track

MIN_FACE = 1 / 8  # of the frame's shorter side. Someone further off is not using the camera, and is asked nothing
FRAMES_TO_LEAVE = 3
SECONDS_AFTER_FAILURE = 1.5  # to read what went wrong
SECONDS_UNNAMED = 2  # after which they have probably moved too far to be recognised
SECONDS_TRYING = 4  # in view without a name, after which they are not just walking away
SECONDS_BETWEEN_READS = 2  # of a pause, which staff may lift

TURNED_TOO_FAR = gettext_noop("Not quite so far")


class Attempts:
    """The database is read through the outbox, so no frame waits for it and it knows this camera's own failures."""

    def __init__(self, visit: Visit, source: Source) -> None:
        assert visit.member
        self._visit, self._person = visit, visit.member.pk
        self._plan = LONG if source == Source.REMOTE else SHORT
        self._hint, self._resumes = "", 0.0
        self.is_paused = False
        self._frames_away, self._named_at, self._unnamed_at = 0, 0.0, 0.0
        self._check = self._new_check()
        self._read_standing()

    @property
    def is_confirming(self) -> bool:
        return self._check.challenge.is_confirming

    @property
    def prompt(self) -> dict[str, str]:
        """Its hint is in English, and marked for translation."""
        if self.is_paused:
            return {}
        prompt, hint = self._check.challenge.prompt, self._hint
        if prompt != Pose.AHEAD and time.monotonic() - self._named_at > SECONDS_UNNAMED:
            hint = TURNED_TOO_FAR
        return {"challenge": prompt.value} | ({"hint": hint} if hint else {})

    def is_met_by(self, frame: Picture, track: Track) -> bool:
        """Give it only frames in which the track is named as this member, or resembles them."""
        now = time.monotonic()
        self._take_in_standing(now)
        if self.is_paused or now < self._resumes:
            return False
        is_far = track.face.box.width < MIN_FACE * min(frame.width, frame.height)
        if is_far and self._check.challenge.prompt == Pose.AHEAD:
            self._hint = HINTS[Flaw.SMALL]
            self._check.challenge.wait_again()
            return False
        self._hint = ""
        if track.person:
            self._named_at = now
            self._check.add(now, frame, track.face)
        else:
            self._check.add_resembling(now, frame, track.face)
        if failure := self._check.challenge.failure:
            self._record(failure)
            self._check = self._new_check()
            self._read_standing()
            self._hint, self._resumes = HINTS[failure], now + SECONDS_AFTER_FAILURE
        return self._check.has_passed

    def note_presence(self, is_in_front: bool) -> None:
        """Someone who steps aside without having moved starts afresh, so that brief looks never add up to a failure."""
        self._frames_away = 0 if is_in_front else self._frames_away + 1
        if self._frames_away == FRAMES_TO_LEAVE and not self._check.challenge.has_moved:
            self._check = self._new_check()

    def note_unnamed(self) -> None:
        """Their face is still followed, but is not recognised in this frame."""
        self._unnamed_at = time.monotonic()

    def end(self) -> None:
        """Staying unrecognised in a pose counts as a failure, or that same first prompt would come back for ever."""
        challenge = self._check.challenge
        challenge.leave()
        if challenge.failure:
            self._record(challenge.failure)
        elif challenge.prompt != Pose.AHEAD and self._unnamed_at - self._named_at > SECONDS_TRYING:
            self._record(Failure.TOO_LATE)

    def _new_check(self) -> HeadCheck:
        return HeadCheck(Challenge(self._plan, secrets.SystemRandom()))

    def _read_standing(self) -> None:
        self._read_at = time.monotonic()
        self._standing: Future[attempts.Standing] = outbox.put(
            attempts.standing, self._visit.credential.kind, self._person
        )

    def _take_in_standing(self, now: float) -> None:
        if standing := written(self._standing):
            if self.is_paused and not standing.is_paused:
                self._check = self._new_check()
            self.is_paused = standing.is_paused
            self._check.challenge.first_move = _first_move(self._person, standing)
        if self.is_paused and self._standing.done() and now - self._read_at > SECONDS_BETWEEN_READS:
            self._read_standing()

    def _record(self, failure: Failure) -> None:
        visit, camera = self._visit, self._visit.credential
        outbox.put(attempts.record_failure, camera.kind, camera.name, visit.seen, failure.value, visit.latest)


def _first_move(person: int, standing: attempts.Standing) -> Pose:
    """Leaving at the first prompt is free, so it must not bring another: this one stays until an attempt is over."""
    digest = salted_hmac(__name__, f"{person} {standing.latest_sighting}", algorithm="sha256").digest()
    return MOVES[digest[0] % len(MOVES)]
