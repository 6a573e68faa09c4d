"""A camera that names the members of one gallery."""

from dataclasses import dataclass

from django.utils import timezone

from faceweb.attendance.models import Meeting
from faceweb.galleries.models import Gallery
from faceweb.live.credentials import Credential, credential_of
from faceweb.live.recorder import Recorder
from faceweb.live.station import Reply, Round, Station
from faceweb.live.visitor import Visitor
from faceweb.recognisers.recogniser import Recogniser, recogniser_for
from recognition.images import Frame
from recognition.liveness import is_at_edge
from recognition.matching.model import Model
from recognition.quality import Flaw
from recognition.tracking import Tracker


@dataclass(frozen=True)
class Situation:
    gallery: Gallery
    recogniser: Recogniser
    meeting: Meeting | None


def _gallery(slug: str) -> Gallery | None:
    return Gallery.objects.filter(slug=slug).first()


def _situation(gallery: Gallery, arriving: bool) -> Situation:
    return Situation(gallery, recogniser_for(gallery), gallery.meetings.open_now(arriving=arriving))


def _obstacle(recogniser: Recogniser, credential: Credential) -> str:
    if credential.only_person and str(credential.only_person) not in recogniser.model.people:
        return "You cannot be recognised yet. Add photos to your record, and wait for staff to approve them."
    if not recogniser.model.people:
        return "Nobody can be recognised yet: nobody is enrolled, or training is under way."
    if credential.is_challenged and recogniser.method.from_paper:
        return "Checking in unattended needs the method sface or builtin. Tell the staff."
    return ""


class GalleryStation(Station):
    def __init__(self, visitor: Visitor, slug: str) -> None:
        super().__init__(visitor)
        self._slug = slug
        self._credential: Credential | None = None
        self._tracker: Tracker | None = None
        self._model: Model | None = None

    def refresh(self, this_round: Round) -> bool:
        gallery = this_round.once(_gallery, self._slug)
        credential = gallery and this_round.once(credential_of, self.visitor, gallery)
        if not gallery or not credential or credential != (self._credential or credential):
            return False
        if self._credential is None:
            self._credential, self._recorder = credential, Recorder(credential)
        self._situation = this_round.once(_situation, gallery, credential.is_challenged)
        self.label = f"{gallery.name}: {credential.name}"
        return True

    def answer(self, frame: Frame) -> Reply:
        assert self._credential
        credential, situation = self._credential, self._situation
        recogniser, meeting = situation.recogniser, situation.meeting if credential.marks_as else None
        meeting = meeting if meeting and meeting.ends > timezone.now() else None
        reply: Reply = {"faces": [], "method": recogniser.method.name}
        if credential.marks_as:
            reply["meeting"] = meeting and {"id": meeting.pk, "title": meeting.title}
        if notice := _obstacle(recogniser, credential):
            reply["notice"], meeting = notice, None
        self._recorder.begin_frame(meeting)
        if credential.is_challenged and meeting is None:
            self._tracker = None
            return reply
        tracker = self._tracker_for(recogniser, credential)
        for track in tracker.step(frame, vigilant=self._recorder.challenged_tracks):
            news = self._recorder.saw(situation.gallery, meeting, frame, track, recogniser.member(track.person))
            face = recogniser.face_json(track.face, track.person) | {"track": track.id, "settled": track.settled}
            flaw = track.flaw or (Flaw.CUT_OFF if "challenge" in news and is_at_edge(frame, track.face) else None)
            reply["faces"].append(face | news | ({"hint": flaw.hint} if flaw else {}))
        return reply

    def _tracker_for(self, recogniser: Recogniser, credential: Credential) -> Tracker:
        if self._tracker is None or self._tracker.pipeline is not recogniser.pipeline:
            self._tracker, self._model = Tracker(recogniser.pipeline), None
            self._recorder.forget_tracks()
        if self._model is not recogniser.model:
            self._model = recogniser.model
            self._tracker.use(self._model.only(str(credential.only_person)) if credential.only_person else self._model)
        return self._tracker

    def close(self) -> None:
        self._recorder.report()
