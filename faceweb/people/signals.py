"""The one signal that tells galleries about a change to people."""

from collections.abc import Collection
from enum import Enum, auto

from django.dispatch import Signal


class Change(Enum):
    DETAILS = auto()  # cameras must read the names again
    FACE_DATA = auto()  # models must be trained again
    UNLEARNT = auto()  # models must lose some photos of these people at once, in this transaction
    FORGOTTEN = auto()  # models must lose these people at once, in this transaction


people_changed = Signal()


def announce(people: Collection[int], change: Change) -> None:
    if people:
        people_changed.send(None, people=people, change=change)
