"""Naming the faces before one camera, which may serve several galleries at once."""

import itertools
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from faceweb.galleries.models import Gallery
from faceweb.live.pace import FRAME_MS
from faceweb.recognisers.recogniser import Member, Recogniser
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.tracking import Track, Tracker

SAME_FACE = 0.3  # overlap between the boxes of two trackers
MIN_HELD_BACK = 8  # frames
IDS_PER_TRACKER = 10**9


@dataclass(frozen=True)
class Detection:
    """One face in one frame."""

    track: Track
    member: Member | None


@dataclass
class _GalleryTracker:
    tracker: Tracker
    first_id: int  # so that no two tracks of one camera ever share a number
    model: Model | None = None


class Trackers:
    """Each gallery has a tracker of its own, since each has its own model and may have its own method."""

    def __init__(self, only_person: int | None) -> None:
        self._only_person = only_person
        self._by_gallery: dict[int, _GalleryTracker] = {}
        self._first_ids = itertools.count(0, IDS_PER_TRACKER)
        self._last_frame, self._saw_someone = time.monotonic(), False

    def step(
        self, frame: Picture, recognisers: dict[Gallery, Recogniser], challenged: Mapping[int, bool]
    ) -> list[Detection]:
        """`challenged` says of each track that has been asked to move whether this very frame must recognise it."""
        self._by_gallery = {gallery.pk: self._for(gallery, recogniser) for gallery, recogniser in recognisers.items()}
        self._count_frames_held_back()
        faces: list[list[Detection]] = []  # each as every tracker sees it
        for gallery, recogniser in recognisers.items():
            own, earlier = self._by_gallery[gallery.pk], list(faces)
            asked = {each - own.first_id: must for each, must in challenged.items()}
            for track in own.tracker.step(
                frame, must_recognise={each for each in asked if asked[each]}, challenged=asked
            ):
                detection = Detection(replace(track, id=own.first_id + track.id), recogniser.member(track.person))
                if same := next((each for each in earlier if _overlap(each[0], detection) > SAME_FACE), None):
                    same.append(detection)
                else:
                    faces.append([detection])
        self._saw_someone = bool(faces)
        return [_agreed(detections, challenged) for detections in faces]

    def _count_frames_held_back(self) -> None:
        """Where a busy server merely slows a camera with faces in view, it must not get more to do for each frame."""
        before, self._last_frame = self._last_frame, time.monotonic()
        missed = round(1000 * (self._last_frame - before) / FRAME_MS) - 1
        if missed >= (MIN_HELD_BACK if self._saw_someone else 1):
            for own in self._by_gallery.values():
                own.tracker.skip(missed)

    def _for(self, gallery: Gallery, recogniser: Recogniser) -> _GalleryTracker:
        own = self._by_gallery.get(gallery.pk)
        if own is None or own.tracker.pipeline is not recogniser.pipeline:
            own = _GalleryTracker(Tracker(recogniser.pipeline), next(self._first_ids))
        if own.model is not recogniser.model:
            own.model = recogniser.model
            own.tracker.use(own.model.only(str(self._only_person)) if self._only_person else own.model)
        return own


def _overlap(first: Detection, second: Detection) -> float:
    return first.track.face.box.overlap(second.track.face.box)


def _agreed(detections: list[Detection], challenged: Collection[int]) -> Detection:
    """A face that two galleries take for different people is unknown."""
    named = [detection for detection in detections if detection.member]
    if len({detection.member for detection in named}) > 1:
        return Detection(named[0].track, None)
    asked = [detection for detection in detections if detection.track.id in challenged]
    unsettled = [detection for detection in detections if not detection.track.settled]
    return (asked or named or unsettled or detections)[0]
