"""The page /try/: any method, with its stages shown. All that it learns lives and dies with the socket."""

import json
from typing import Any

from django.conf import settings

from faceweb.core import wording
from faceweb.live import lookups
from faceweb.live.session import Reply, Session, SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.recognisers.model_pictures import data_url
from faceweb.studio.demo import LESSON_PHOTOS, Demo, Guess
from recognition import methods
from recognition.descriptors.wavelet_svd import bands_picture
from recognition.finders.average_face import inner_face
from recognition.images import Frame, UnusableImageError
from recognition.picture import Picture
from recognition.portraits import Portrait, portrait_of
from recognition.trace import Trace
from recognition.tracking import Track, Tracker

OPTIONS = {"method", "explain", "learn", "relearn"}
MAX_OPTIONS_LENGTH = 200


def _face_json(guess: Guess) -> Reply:
    track = guess.track
    return {
        "box": track.face.box.rounded(),
        "track": track.id,
        "person": guess.person,
        "settled": track.settled,
        "unsure": guess.is_unsure,
    }


class Studio(Session):
    label = "Try it"

    def __init__(self, visitor: Visitor) -> None:
        super().__init__(visitor)
        self._options: dict[str, Any] = {}
        self._explain = self._learning = self._knows_face = False
        self._portraits: list[Portrait] = []
        self._method = methods.best_method(settings.WEIGHTS_DIR).name
        self._demo: Demo | None = None

    def refresh(self, queries: SharedQueries) -> bool:
        user = lookups.user(queries, self.visitor)
        self.is_guest = not (user and user.is_staff)
        return settings.TRY_PAGE or not self.is_guest

    def instruct(self, text: str) -> bool:
        try:
            options = json.loads(text[:MAX_OPTIONS_LENGTH])
        except ValueError:
            return False
        if not isinstance(options, dict) or not set(options) <= OPTIONS:
            return False
        method = methods.METHODS.get(str(options.get("method", self._method)))
        if method is None or not method.is_available(settings.WEIGHTS_DIR):
            return False
        self._options = self._options | options
        return True

    def answer(self, frame: Frame) -> Reply:
        demo = self._apply_options()
        hint = self._learn(frame, demo) if self._learning else ""
        trace = Trace() if self._explain else None
        guesses = demo.step(frame, trace)
        lesson = {
            "taken": len(self._portraits),
            "wanted": LESSON_PHOTOS,
            "learning": self._learning,
            "knows_face": self._knows_face,
            "hint": hint,
        }
        reply: Reply = {"faces": [_face_json(guess) for guess in guesses], "method": self._method, "lesson": lesson}
        if trace:
            reply["stages"] = self._stages(frame, [guess.track for guess in guesses], trace, demo.tracker)
        return reply

    def _apply_options(self) -> Demo:
        options, self._options = self._options, {}
        self._explain = bool(options.get("explain", self._explain))
        self._method = options.get("method", self._method)
        if "learn" in options:
            self._portraits, self._learning = [], bool(options["learn"])
        if self._demo is None or self._demo.method != self._method:
            self._demo = Demo(self._method, settings.WEIGHTS_DIR)
            self._knows_face = self._demo.teach([] if self._learning else self._portraits)
        elif "learn" in options:
            self._knows_face = self._demo.teach([])
        if options.get("relearn"):
            self._demo.tracker.watcher.relearn()
        return self._demo

    def _learn(self, frame: Picture, demo: Demo) -> str:
        try:
            self._portraits.append(portrait_of(frame, methods.best_finder(settings.WEIGHTS_DIR), is_upright=True))
        except UnusableImageError as error:
            return wording.of_error(error)
        if len(self._portraits) == LESSON_PHOTOS:
            self._learning = False
            self._knows_face = demo.teach(self._portraits)
        return ""

    def _stages(self, frame: Picture, tracks: list[Track], trace: Trace, tracker: Tracker) -> Reply:
        face = max((track.face for track in tracks), key=lambda face: face.box.area, default=None)
        if face and self._method == "wavelet-svd":
            trace.pictures["bands"] = bands_picture(frame, face)
        return {
            "pictures": {str(wording.STAGES[name]): data_url(image) for name, image in trace.pictures.items()},
            "plots": {str(wording.STAGES[name]): vars(plot) for name, plot in trace.plots.items()},
            "outlines": [{"kind": kind, "box": box.rounded()} for kind, box in trace.outlines],
            "inset": data_url(frame.cut(inner_face(face.square), 96)) if face else None,
            "from_paper": methods.METHODS[self._method].from_paper,
            "milliseconds": {
                str(wording.STAGES[stage]): round(1000 * seconds, 1)
                for stage, seconds in tracker.stopwatch.seconds.items()
            },
        }
