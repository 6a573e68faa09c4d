"""A gallery as it stands now, ready to name faces."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import IO, Any
from uuid import UUID

import numpy as np
from django.conf import settings

from faceweb.galleries.models import Gallery
from faceweb.people.models import ConsentState, Person
from faceweb.recognisers.models import ModelVersion
from recognition import methods
from recognition.faces import Face
from recognition.images import read_photo
from recognition.matching.model import Model, UnreadableModelError
from recognition.methods import Method
from recognition.picture import Picture
from recognition.pipeline import Pipeline, Verdict


@dataclass(frozen=True)
class Member:
    pk: int
    code: str
    name: str


@dataclass(frozen=True, eq=False)
class Recogniser:
    method: Method
    model: Model
    members: dict[str, Member]  # by the model's label: those who consent, and are members today

    @property
    def pipeline(self) -> Pipeline:
        return methods.load(self.method.name, settings.WEIGHTS_DIR)

    def member(self, label: str | None) -> Member | None:
        """A best match who is not eligible is unknown. The runner-up is never named in their place."""
        return self.members.get(label or "")

    def identify(self, picture: Picture, faces: list[Face] | None = None) -> list[Verdict]:
        return self.pipeline.identify(picture, self.model, faces)

    def identify_photo(self, source: Path | IO[bytes]) -> list[Verdict]:
        return self.identify(read_photo(source, colour=self.method.reads_colour))

    def face_json(self, face: Face, label: str | None) -> dict[str, Any]:
        member = self.member(label)
        return {"box": face.box.rounded(), "person": member and member.name, "person_id": member and member.code}


def recogniser_for(gallery: Gallery) -> Recogniser:
    """`gallery` must be fresh from the database. Without a usable model, faces are found and nobody is named."""
    # Written out, since it is asked for each photo, and the ORM would take longer to build it than to run it.
    query = "SELECT id, uuid, method, method_version FROM recognisers_modelversion WHERE gallery_id = %s AND in_use"
    version = next(iter(ModelVersion.objects.raw(query, [gallery.pk])), None)
    if version and version.is_usable:
        try:
            return _recogniser(gallery, version.uuid)
        except ModelVersion.DoesNotExist:  # replaced this very moment
            return recogniser_for(Gallery.objects.get(pk=gallery.pk))
        except UnreadableModelError:
            pass  # `tasks.check_models` has it trained again.
    wanted = gallery.wanted_method
    return _nobody((wanted if wanted.is_available(settings.WEIGHTS_DIR) else methods.best_method()).name)


@lru_cache
def _nobody(name: str) -> Recogniser:
    method = methods.METHODS[name]
    return Recogniser(method, Model.fit(method.population, np.zeros(0), []), {})


# Only the latest of each gallery is kept, so that an erased person's vector does not linger in memory.
_latest: dict[int, tuple[tuple[int, date, UUID], Recogniser]] = {}


def _recogniser(gallery: Gallery, version: UUID) -> Recogniser:
    revision, today = gallery.revision, gallery.today()
    cached_for, known = _latest.get(gallery.pk, (None, None))
    if known and cached_for == (revision, today, version):
        return known
    if known and cached_for and cached_for[2] == version:
        method, model = known.method, known.model
    else:
        row = gallery.versions.get(uuid=version, in_use=True)
        method, model = methods.METHODS[row.method], Model.from_bytes(bytes(row.data))
    members = Person.objects.none() if gallery.archived else gallery.members_on(today)
    eligible = members.filter(consent=ConsentState.GIVEN).order_by().values_list("pk", "code", "name")
    recogniser = Recogniser(method, model, {str(row[0]): Member(*row) for row in eligible})
    _latest[gallery.pk] = (revision, today, version), recogniser
    return recogniser
