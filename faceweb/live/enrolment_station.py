"""Guided enrolment. It only says which frames are worth keeping; the browser holds them until they are reviewed."""

import time

from django.conf import settings
from django.db.models import Q

from faceweb.galleries.models import people_run_by
from faceweb.live.station import Reply, Round, Station
from faceweb.live.visitor import Visitor
from faceweb.people.models import ConsentState, Person
from recognition import methods
from recognition.guide import SHOTS, Guide
from recognition.images import Frame


class EnrolmentStation(Station):
    label = "Enrolment"

    def __init__(self, visitor: Visitor, pk: int) -> None:
        super().__init__(visitor)
        self._person = pk
        self._guide: Guide | None = None

    def refresh(self, this_round: Round) -> bool:
        user = this_round.once(Visitor.user, self.visitor)
        consenting = Person.objects.filter(pk=self._person, consent=ConsentState.GIVEN)
        return user is not None and consenting.filter(Q(user=user) | Q(pk__in=people_run_by(user))).exists()

    def answer(self, frame: Frame) -> Reply:
        self._guide = self._guide or Guide(
            methods.load(methods.best_method(settings.WEIGHTS_DIR).name, settings.WEIGHTS_DIR)
        )
        advice = self._guide.step(frame, time.monotonic())
        faces = [{"box": face.box.rounded()} for face in advice.faces]
        return {
            "faces": faces,
            "hint": advice.hint,
            "keep": advice.keep,
            "taken": self._guide.taken,
            "wanted": len(SHOTS),
        }
