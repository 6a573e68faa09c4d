"""A camera that names members and, if its credential allows, checks them in."""

import json
import threading
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_noop

from faceweb.attendance.self_service import Door
from faceweb.core import wording
from faceweb.galleries.models import Gallery
from faceweb.live.coverage import CoverageLog
from faceweb.live.credentials import Credential
from faceweb.live.desk import Desk
from faceweb.live.fixed_desk import FixedDesk
from faceweb.live.frame_queue import frames
from faceweb.live.outbox import outbox
from faceweb.live.pace import Pace
from faceweb.live.session import Reply, Session, SharedQueries
from faceweb.live.situations import Situation
from faceweb.live.trackers import Detection, Trackers
from faceweb.live.unattended_desk import UnattendedDesk
from faceweb.live.unknown_crops import UnknownCrops
from faceweb.live.visitor import Visitor
from faceweb.live.visits import Visits
from faceweb.live.watched_desk import WatchedDesk
from faceweb.recognisers.recogniser import Recogniser
from faceweb.schedule.models import Meeting
from recognition.images import Frame
from recognition.liveness import is_at_edge
from recognition.quality import Flaw

CANNOT_SAVE = gettext_noop(
    "The server cannot save just now: its disk may be full. It remembers who was seen, and saves that as soon as it "
    "can. Tell an administrator, and do not restart it."
)
NOT_ENROLLED = gettext_noop(
    "You cannot be recognised yet. Add photos to your record, and wait for staff to approve them."
)
NOBODY_ENROLLED = gettext_noop("Nobody can be recognised yet: nobody is enrolled, or training is under way.")
WRONG_METHOD = gettext_noop("Checking in unattended needs the method sface or builtin. Tell the staff.")


class AttendanceSession(Session):
    def __init__(self, find_situation: Callable[..., Situation | None], visitor: Visitor, **address: Any) -> None:
        super().__init__(visitor)
        self._find_situation, self._address = find_situation, address
        self._situation: Situation | None = None
        self._serving: list[Meeting] = []
        self._is_closed = False
        self._pace = Pace()
        self.urgency = self._pace.urgency
        self._lock = threading.Lock()  # Refreshes come on a thread of their own.

    def refresh(self, queries: SharedQueries) -> bool:
        situation = self._find_situation(self.visitor, queries, **self._address)
        if situation is None or situation.credential != (self._situation or situation).credential:
            return False
        for recogniser in situation.recognisers.values():
            recogniser.pipeline  # noqa: B018  (loading it takes a moment, for which no frame should wait)
        with self._lock:
            if self._situation is None:
                self._set_up(situation.credential)
            self._situation, self.label = situation, f"{situation.place}: {situation.credential.name}"
            self.language = situation.credential.language or self.visitor.language
            self._catch_up(situation, timezone.now())
        return True

    def _set_up(self, credential: Credential) -> None:
        self._trackers = Trackers(credential.only_person)
        self._visits, self._coverage, self._desk = Visits(credential), CoverageLog(credential), Desk()
        self._crops = UnknownCrops(self._visits)
        if source := credential.checks_in_as:
            door = Door(source, credential.key, credential.room, credential.browser, credential.scan)
            if credential.is_challenged:
                self._desk = UnattendedDesk(door, self._coverage)
            elif credential.is_unattended:
                self._desk = FixedDesk(door, self._coverage)
            else:
                self._desk = WatchedDesk(self._coverage)

    def answer(self, frame: Frame) -> Reply:
        situation = self._situation
        assert situation
        with self._lock:
            challenged = self._desk.challenged
        recognisers = _in_use(situation, timezone.now())
        detections = self._trackers.step(frame, recognisers, challenged)
        with self._lock:
            if self._is_closed:
                return {"faces": []}
            now = timezone.now()
            self._catch_up(situation, now)
            if self._coverage.frame(now, _still_open(self._serving, now)):
                self._desk.note_who_is_still_there()
            self._desk.see(detections)
            faces = [self._face(frame, detection, recognisers, now) for detection in detections]
            news: Reply = {"greeting": self._desk.greeting(self.language)}
            if situation.offers_unknown_faces:
                news["unknown"] = self._crops.step(frame, detections, self._serving)
        reply = (
            {"faces": faces}
            | _about(situation, now, self.language)
            | {field: value for field, value in news.items() if value}
        )
        reply |= self._pace.advise(reply, is_looking=bool(recognisers), usual_wait=frames.usual_wait)
        self.urgency = self._pace.urgency
        return reply

    def _catch_up(self, situation: Situation, now: datetime) -> None:
        """End the visits of those who have gone. When the meetings change, everyone in view arrives anew."""
        serving = _markable(situation, now)
        has_changed, self._serving = serving != self._serving, serving
        self._desk.end_visits(self._visits.end_members() if has_changed else self._visits.end_lapsed(now))
        if has_changed or self._coverage.has_paused(now):
            self._desk.note_who_is_still_there()
        self._coverage.keep_only(_still_open(serving, now), now)

    def _face(self, frame: Frame, detection: Detection, recognisers: dict[Gallery, Recogniser], now: datetime) -> Reply:
        member, track = detection.member, detection.track
        galleries = [each for each in recognisers if not member or recognisers[each].member(str(member.pk))]
        chosen = self._serving[0].pk if self._serving and isinstance(self._desk, WatchedDesk) else None
        if visit := self._visits.saw(frame, detection, now, galleries, chosen):
            news = self._desk.receive(visit, frame, track, self._serving)
        else:
            news = self._desk.receive_unnamed(frame, track, self._serving)
        flaw = track.flaw or (Flaw.CUT_OFF if "challenge" in news and is_at_edge(frame, track.face) else None)
        hint = wording.HINTS[flaw] if flaw else news.get("hint")
        return {
            "box": track.face.box.rounded(),
            "person": member and member.name,
            "person_id": member and member.code,
            "track": track.id,
            "settled": track.settled,
            **news,
            **({"hint": wording.translated(hint, self.language)} if hint else {}),
        }

    def instruct(self, text: str) -> bool:
        try:
            choice = json.loads(text[:200])["choose"]
        except (ValueError, TypeError, KeyError):
            return False
        with self._lock:
            self._desk.choose(str(choice), timezone.now())
        return True

    def close(self, *, cut_off: bool) -> None:
        with self._lock:
            self._is_closed = True
            self._desk.end_visits(self._visits.end_members())
            self._desk.note_who_is_still_there()
            self._coverage.close(cut_off=cut_off)


def _obstacle(recogniser: Recogniser, credential: Credential) -> str:
    if credential.only_person and str(credential.only_person) not in recogniser.model.people:
        return NOT_ENROLLED
    if not recogniser.model.people:
        return NOBODY_ENROLLED
    if credential.is_unattended and recogniser.method.from_paper:
        return WRONG_METHOD
    return ""


def _current(situation: Situation, now: datetime) -> list[Meeting]:
    """Those that are not over since the last refresh. People may check out of a shift after its end."""
    lingers = situation.credential.is_unattended
    return [each for each in situation.meetings if now < each.closing_time or (lingers and each.check_out)]


def _markable(situation: Situation, now: datetime) -> list[Meeting]:
    credential = situation.credential
    ready = {gallery.pk for gallery, each in situation.recognisers.items() if not _obstacle(each, credential)}
    return [meeting for meeting in _current(situation, now) if meeting.gallery_id in ready]


def _still_open(meetings: list[Meeting], now: datetime) -> list[int]:
    return [meeting.pk for meeting in meetings if now < meeting.closing_time]


def _in_use(situation: Situation, now: datetime) -> dict[Gallery, Recogniser]:
    """With nobody watching, a camera looks only for the members of galleries that it can check in."""
    if not situation.credential.is_unattended:
        return situation.recognisers
    serving = {meeting.gallery_id for meeting in _markable(situation, now)}
    return {gallery: each for gallery, each in situation.recognisers.items() if gallery.pk in serving}


def _about(situation: Situation, now: datetime, language: str) -> Reply:
    """The fields of a reply that are not about any face."""
    recognisers, credential = list(situation.recognisers.values()), situation.credential
    reply: Reply = {"method": recognisers[0].method.name} if recognisers else {}
    if credential.checks_in_as:
        reply["meetings"] = [
            {"id": each.pk, "title": each.title, "gallery": each.gallery.name} for each in _current(situation, now)
        ]
        latest = reply["meetings"][-1] if reply["meetings"] else None
        reply["meeting"] = latest and {"id": latest["id"], "title": latest["title"]}
    obstacles = [_obstacle(each, credential) for each in recognisers]
    if obstacles and all(obstacles):
        reply["notice"] = wording.translated(obstacles[0], language)
    if outbox.is_behind:
        reply["warning"] = wording.translated(CANNOT_SAVE, language)
    return reply
