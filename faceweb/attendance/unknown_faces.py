"""A face that was not recognised. The server keeps no picture of it: staff's page holds it, signed, until a tap."""

from __future__ import annotations

import uuid
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.core import signing
from django.utils.translation import gettext as _

from faceweb.attendance.models import Source
from faceweb.core.errors import RefusedError
from recognition.faces import Box
from recognition.portraits import Portrait

LIFETIME = timedelta(hours=4)  # so that staff can see to it after the meeting


@dataclass(frozen=True)
class UnknownFace:
    meeting: int
    at: datetime
    source: Source
    crops: list[Portrait]
    sighting: int | None = None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    def signed(self) -> str:
        crops = [[b64encode(crop.jpeg).decode(), crop.box.rounded()] for crop in self.crops]
        return signing.dumps(
            [self.at.isoformat(), self.source, crops, self.sighting, self.id], salt=_salt(self.meeting)
        )

    @classmethod
    def read(cls, token: str, meeting: int) -> UnknownFace:
        try:
            at, source, crops, sighting, face = signing.loads(token, salt=_salt(meeting), max_age=LIFETIME)
        except signing.BadSignature:
            raise RefusedError(_("This face was seen too long ago. Mark them in the register.")) from None
        portraits = [Portrait(b64decode(jpeg), Box(*box)) for jpeg, box in crops]
        return cls(meeting, datetime.fromisoformat(at), Source(source), portraits, sighting, face)


def _salt(meeting: int) -> str:
    return f"unknown face at {meeting}"
