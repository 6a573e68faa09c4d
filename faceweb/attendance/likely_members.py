"""Whom an unknown face may belong to, for staff to choose from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance.models import ATTENDED, Source
from faceweb.attendance.portraits import portraits
from faceweb.attendance.unknown_faces import UnknownFace
from faceweb.recognisers.model_pictures import data_url
from faceweb.recognisers.recogniser import Member, Recogniser
from faceweb.schedule.models import Meeting
from recognition.arrays import Array
from recognition.faces import Face
from recognition.picture import Picture
from recognition.portraits import Portrait, thumbnail

MAX_OFFERED = 3
MAX_STRANGERS_AS_ALIKE = 0.05  # A member is offered only if no greater share of strangers would score as well.


@dataclass(frozen=True)
class Likely:
    member: Member
    photo: int | None  # to show, if this user may see it
    is_here: bool


@dataclass(frozen=True)
class Offer:
    face: UnknownFace
    likely: list[Likely]  # the likeliest first

    @property
    def picture(self) -> str:
        crop = self.face.crops[0]
        return data_url(thumbnail(crop.picture, crop.box))


def vector_of(crops: Sequence[Portrait], recogniser: Recogniser) -> Array | None:
    vectors = [recogniser.pipeline.describe_known(crop.picture, crop.box) for crop in crops]
    described = [vector for vector in vectors if vector is not None]
    return np.mean(described, axis=0) if described else None


class Offers:
    """For one user at one meeting. It asks the database once, however many faces there are."""

    def __init__(self, recogniser: Recogniser, meeting: Meeting, by: User) -> None:
        self._recogniser, self._meeting = recogniser, meeting
        members = meeting.gallery.members_on(meeting.day)
        self._members = set(members.values_list("pk", flat=True))
        self._here = set(meeting.marks.filter(status__in=ATTENDED).values_list("person", flat=True))
        self._photos = portraits(members.values_list("pk", flat=True), by)

    def at_camera(self, face: UnknownFace) -> Offer | None:
        vector = vector_of(face.crops, self._recogniser)
        likely = [] if vector is None else self._likely(vector)
        return Offer(face, likely) if likely else None

    def in_photo(self, picture: Picture, face: Face) -> Offer | None:
        if not (likely := self._likely(self._recogniser.pipeline.descriptor.describe(picture, face))):
            return None
        return Offer(UnknownFace(self._meeting.pk, timezone.now(), Source.PHOTO, [Portrait.of(picture, face)]), likely)

    def _likely(self, vector: Array) -> list[Likely]:
        model = self._recogniser.model
        min_score = self._recogniser.method.population.tail.exceeded(MAX_STRANGERS_AS_ALIKE)
        match = model.match(vector)
        if match and model.accepts(match) and not self._eligible(match.nearest):
            return []  # It is plainly someone who may not be named, so the runners-up are all wrong.
        alike = [label for label, score in model.nearest(vector, MAX_OFFERED).items() if score >= min_score]
        members = filter(None, map(self._eligible, alike))
        return [Likely(member, self._photos.get(member.pk), member.pk in self._here) for member in members]

    def _eligible(self, label: str) -> Member | None:
        member = self._recogniser.member(label)
        return member if member and member.pk in self._members else None
