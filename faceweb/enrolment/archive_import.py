"""The portraits of a ZIP: sorted by person for the preview, then enrolled all at once."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db import transaction

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.enrolment.members import Directory, import_shots
from faceweb.enrolment.models import Draft, DraftPhoto
from faceweb.enrolment.photos import Shot
from faceweb.people.models import Person


@dataclass
class Group:
    """One person's files."""

    owner: str
    person: Person | None = None
    problem: str = ""
    usable: list[DraftPhoto] = field(default_factory=list)
    skipped: list[DraftPhoto] = field(default_factory=list)


def groups(draft: Draft, directory: Directory) -> list[Group]:
    by_owner: dict[str, Group] = {}
    for photo in draft.photos.defer("data").order_by("pk"):
        group = by_owner.setdefault(photo.owner, Group(photo.owner))
        (group.skipped if photo.problem else group.usable).append(photo)
    for group in by_owner.values():
        try:
            group.person = directory.to_enrol(group.owner)
            directory.suppressed.check_folder(group.person, {photo.source: photo.path for photo in group.usable})
        except RefusedError as refusal:
            group.problem = str(refusal)
        else:
            if not group.person and not all(photo.may_be_new for photo in group.usable):
                group.problem = "No member has this id or name. Import the roster first."
    return list(by_owner.values())


@transaction.atomic
def import_draft(draft: Draft, wording: str, by: User) -> int:
    directory = Directory(draft.gallery)
    owners = {group.owner for group in groups(draft, directory) if not group.problem}
    shots = defaultdict(list)
    for photo in draft.photos.filter(ready=True, problem="").order_by("pk"):
        if photo.owner in owners:
            shots[photo.owner].append(Shot(photo.source, photo.portrait))
    return import_shots(draft.gallery, directory, shots, wording, by)
