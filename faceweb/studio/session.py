"""The page /try/: any method, with its stages shown. All that it learns lives and dies with the socket."""

import json
from typing import Any

import numpy as np
from django.conf import settings

from faceweb.core import wording
from faceweb.live import lookups
from faceweb.live.session import Reply, Session, SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.recognisers.model_pictures import data_url
from recognition import methods
from recognition.descriptors.wavelet_svd import bands_picture
from recognition.finders.average_face import inner_face
from recognition.images import Frame, UnusableImageError
from recognition.matching.model import Model
from recognition.picture import Picture
from recognition.pipeline import Pipeline
from recognition.portraits import Portrait, portrait_of
from recognition.trace import Trace
from recognition.tracking import Track, Tracker

LESSON_PHOTOS = 6
NAME = "You"


class Studio(Session):
    label = "Try it"

    def __init__(self, visitor: Visitor) -> None:
        super().__init__(visitor)
        self._options: dict[str, Any] = {}
        self._explain = self._learning = False
        self._portraits: list[Portrait] = []
        self._method = methods.best_method(settings.WEIGHTS_DIR).name
        self._tracker: Tracker | None = None

    def refresh(self, queries: SharedQueries) -> bool:
        user = lookups.user(queries, self.visitor)
        self.is_guest = not (user and user.is_staff)
        return settings.TRY_PAGE or not self.is_guest

    def instruct(self, text: str) -> bool:
        try:
            options = json.loads(text[:200])
        except ValueError:
            return False
        if not isinstance(options, dict) or not set(options) <= {"method", "explain", "learn", "relearn"}:
            return False
        method = methods.METHODS.get(str(options.get("method", self._method)))
        if method is None or not method.is_available(settings.WEIGHTS_DIR):
            return False
        self._options = self._options | options
        return True

    def answer(self, frame: Frame) -> Reply:
        tracker = self._obey()
        hint = self._learn(frame, tracker) if self._learning else ""
        trace = Trace() if self._explain else None
        tracks = tracker.step(frame, trace)
        faces = [{"box": t.face.box.rounded(), "track": t.id, "person": t.person, "settled": t.settled} for t in tracks]
        lesson = {"taken": len(self._portraits), "wanted": LESSON_PHOTOS, "learning": self._learning, "hint": hint}
        reply = {"faces": faces, "method": self._method, "lesson": lesson}
        return reply | {"stages": self._stages(frame, tracks, trace, tracker)} if trace else reply

    def _obey(self) -> Tracker:
        options, self._options = self._options, {}
        self._explain = bool(options.get("explain", self._explain))
        if "learn" in options:
            self._portraits, self._learning = [], bool(options["learn"])
        if self._tracker is None or options.get("method", self._method) != self._method:
            self._method = options.get("method", self._method)
            pipeline = methods.load(self._method, settings.WEIGHTS_DIR)
            self._tracker = Tracker(pipeline, self._model(pipeline))
        elif "learn" in options:
            self._tracker.use(None)
        if options.get("relearn"):
            self._tracker.watcher.relearn()
        return self._tracker

    def _learn(self, frame: Picture, tracker: Tracker) -> str:
        try:
            self._portraits.append(portrait_of(frame, methods.best_finder(settings.WEIGHTS_DIR), is_upright=True))
        except UnusableImageError as error:
            return wording.of_error(error)
        if len(self._portraits) == LESSON_PHOTOS:
            self._learning = False
            tracker.use(self._model(tracker.pipeline))
        return ""

    def _model(self, pipeline: Pipeline) -> Model | None:
        described = (pipeline.describe_known(portrait.picture, portrait.box) for portrait in self._portraits)
        vectors = [vector for vector in described if vector is not None]
        return Model.fit(pipeline.population, np.array(vectors), [NAME] * len(vectors)) if vectors else None

    def _stages(self, frame: Picture, tracks: list[Track], trace: Trace, tracker: Tracker) -> Reply:
        face = max((track.face for track in tracks), key=lambda face: face.box.area, default=None)
        if face and self._method == "wavelet-svd":
            trace.pictures["bands"] = bands_picture(frame, face)
        return {
            "pictures": {str(wording.STAGES[name]): data_url(image) for name, image in trace.pictures.items()},
            "plots": {str(wording.STAGES[name]): vars(plot) for name, plot in trace.plots.items()},
            "outlines": [{"kind": kind, "box": box.rounded()} for kind, box in trace.outlines],
            "inset": data_url(frame.cut(inner_face(face.square), 96)) if face else None,
            "milliseconds": {
                str(wording.STAGES[stage]): round(1000 * seconds, 1)
                for stage, seconds in tracker.stopwatch.seconds.items()
            },
        }
