"""A few crops of each unknown face before a watched camera, in memory until they are sent to staff's page."""

from dataclasses import dataclass, field

from faceweb.attendance.models import Source
from faceweb.attendance.unknown_faces import UnknownFace
from faceweb.live.outbox import outbox
from faceweb.live.session import Reply
from faceweb.live.trackers import Detection
from faceweb.live.visits import Visit, Visits
from faceweb.schedule.models import Meeting
from recognition.picture import Picture
from recognition.portraits import Portrait
from recognition.quality import flaw_of
from recognition.tracking import FRAMES_UNSEEN

CROPS = 3
FRAMES_BETWEEN_CROPS = 4  # so that they differ a little
MAX_FRAMES_WAITED = 20  # for further crops of a face that is no longer clear


@dataclass
class _Stranger:
    visit: Visit
    meeting: Meeting
    crops: list[Portrait] = field(default_factory=list)
    frames: int = 0
    unseen: int = 0
    is_done: bool = False  # it was sent, or the camera has named it

    @property
    def is_ready(self) -> bool:
        has_waited = self.unseen >= FRAMES_UNSEEN or self.frames >= MAX_FRAMES_WAITED
        # A tap corrects the sighting too, so the page must be told which that is.
        is_written = all(each.done() for each in self.visit.sightings.values()) or outbox.is_behind
        return is_written and (len(self.crops) == CROPS or (bool(self.crops) and has_waited))

    def hand_over(self) -> UnknownFace:
        sighting = self.visit.written_sightings().get(self.meeting.gallery_id)
        crops, self.crops, self.is_done = self.crops, [], True
        return UnknownFace(self.meeting.pk, self.visit.since, Source.CAMERA, crops, sighting.pk if sighting else None)


class UnknownCrops:
    def __init__(self, visits: Visits) -> None:
        self._visits = visits
        self._strangers: dict[int, _Stranger] = {}  # by track

    def step(self, frame: Picture, detections: list[Detection], meetings: list[Meeting]) -> list[Reply]:
        """The faces to send with this frame's reply. Each track is sent once."""
        for stranger in self._strangers.values():
            stranger.unseen += 1
        for detection in detections if meetings else []:
            self._see(frame, detection, meetings[0])
        ready = [(track, each.hand_over()) for track, each in self._strangers.items() if each.is_ready]
        self._strangers = {
            track: each for track, each in self._strangers.items() if each.unseen < FRAMES_UNSEEN or each.crops
        }
        return [{"track": track, "face": face.signed()} for track, face in ready]

    def _see(self, frame: Picture, detection: Detection, meeting: Meeting) -> None:
        track = detection.track
        if track.id not in self._strangers:
            if not (visit := self._visits.of_stranger(track.id)):
                return
            self._strangers[track.id] = _Stranger(visit, meeting)
        stranger = self._strangers[track.id]
        if detection.member:
            stranger.crops, stranger.is_done = [], True
        is_due = not stranger.is_done and len(stranger.crops) < CROPS and stranger.frames % FRAMES_BETWEEN_CROPS == 0
        if is_due and not flaw_of(frame, track.face):
            stranger.crops.append(Portrait.of(frame, track.face))
        stranger.frames, stranger.unseen = stranger.frames + 1, 0
