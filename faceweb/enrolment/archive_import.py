"""The portraits of a ZIP: sorted by person, with the answers given in its preview."""

from dataclasses import dataclass, field
from functools import partial

from faceweb.accounts.models import User
from faceweb.enrolment.folders import Answer, File, Folder, Placement, Placer
from faceweb.enrolment.models import Draft, DraftFace, DraftPhoto
from faceweb.enrolment.photos import Shot
from faceweb.recognisers.comparing import Comparer, Described


@dataclass
class Group:
    """The files of one folder."""

    label: str
    number: int  # its first file's, to name it in the form
    usable: list[DraftPhoto] = field(default_factory=list)
    skipped: list[DraftPhoto] = field(default_factory=list)
    answer: Answer = field(default_factory=Answer)
    placement: Placement = field(init=False)

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.placement.question or self.placement.odd)

    @property
    def odd(self) -> list[DraftPhoto]:
        sources = {file.source for file in self.placement.odd}
        return [photo for photo in self.usable if photo.source in sources]

    @property
    def others(self) -> list[DraftPhoto]:
        odd = self.odd
        return [photo for photo in self.usable if photo not in odd]


def groups(draft: Draft, by: User) -> list[Group]:
    by_label: dict[str, Group] = {}
    for photo in draft.photos.defer("data").order_by("pk"):
        group = by_label.setdefault(photo.owner, Group(photo.owner, photo.pk))
        (group.skipped if photo.problem else group.usable).append(photo)
    placer = Placer(draft.gallery, by)
    comparer, version = placer.comparer, placer.comparer.method.version
    vectors = dict(DraftFace.objects.filter(photo__draft=draft, method_version=version).values_list("pk", "vector"))
    # Members first, so that a stray folder with the same face is the one in question.
    for group in sorted(by_label.values(), key=lambda group: group.label not in placer.directory):
        group.answer = Answer(**draft.answers.get(str(group.number), {}))
        files = [_file(photo, vectors.get(photo.pk), comparer) for photo in group.usable]
        folder = Folder(group.label, files, all(photo.may_be_new for photo in group.usable))
        group.placement = placer.place(folder, group.answer) if files else Placement(folder)
    return list(by_label.values())


def _file(photo: DraftPhoto, vector: bytes | memoryview | None, comparer: Comparer) -> File:
    """There is no vector if the gallery's method has changed since the ZIP was read."""
    version = comparer.method.version
    described = comparer.describe(photo.portrait) if vector is None else Described(version, bytes(vector))
    return File(photo.path, photo.source, comparer.face(described.vector), partial(_shot, photo, described))


def _shot(photo: DraftPhoto, described: Described) -> Shot:
    return Shot(photo.source, photo.portrait, described)
