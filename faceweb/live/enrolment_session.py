"""Guided enrolment. It only says which frames are worth keeping; the browser holds them until they are reviewed."""

import time

from django.conf import settings

from faceweb.core import wording
from faceweb.galleries import policy
from faceweb.live import lookups
from faceweb.live.session import Reply, Session, SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.people.models import ConsentState
from recognition import methods
from recognition.guide import SHOTS, Guide
from recognition.images import Frame


class EnrolmentSession(Session):
    label = "Enrolment"

    def __init__(self, visitor: Visitor, pk: int) -> None:
        super().__init__(visitor)
        self._person = pk
        self._guide: Guide | None = None

    def refresh(self, queries: SharedQueries) -> bool:
        user = lookups.user(queries, self.visitor)
        if user is None:
            return False
        return policy.people_open_to(user).filter(pk=self._person, consent=ConsentState.GIVEN).exists()

    def answer(self, frame: Frame) -> Reply:
        self._guide = self._guide or Guide(
            methods.load(methods.best_method(settings.WEIGHTS_DIR).name, settings.WEIGHTS_DIR)
        )
        advice = self._guide.step(frame, time.monotonic())
        faces = [{"box": face.box.rounded()} for face in advice.faces]
        return {
            "faces": faces,
            "hint": wording.translated(wording.HINTS[advice.hint], self.language),
            "keep": advice.keep,
            "taken": self._guide.taken,
            "wanted": len(SHOTS),
        }
