"""Whose photos a folder holds: by id, email, name, photo file and face, in that order. When unsure, it asks."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
from django.utils.text import get_text_list
from django.utils.translation import gettext as _

from faceweb.core.errors import RefusedError
from faceweb.enrolment.known_faces import Candidate, KnownFaces
from faceweb.enrolment.members import Directory
from faceweb.enrolment.photos import MAX_PHOTOS, Shot, too_many_photos
from faceweb.enrolment.suppression import SuppressionList
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import REFUSALS, ConsentState, Person
from faceweb.recognisers.comparing import Comparer
from recognition.arrays import Array
from recognition.matching.identity import group_by_face, odd_ones

NEW = "new"
AS_NAMED = "as named"  # whoever the folder's name says, whatever the face
MAX_NAME_LENGTH = 200


@dataclass(frozen=True, eq=False)
class File:
    name: str
    source: str
    face: Array | None
    shot: Callable[[], Shot]  # called only if it is to be stored


@dataclass(frozen=True)
class Folder:
    label: str
    files: list[File]
    may_be_new: bool = True


@dataclass(frozen=True)
class Answer:
    who: str = ""  # a candidate's key, NEW or AS_NAMED; anything else skips the folder
    one_face: bool = False  # all the photos are of that person, however unlike they look


@dataclass
class Placement:
    folder: Folder
    owner: Candidate | None = None
    found_by_file: bool = False  # and not by the folder's name
    problem: str = ""
    question: str = ""
    choices: list[Candidate] = field(default_factory=list)
    may_be_new: bool = False  # whether "someone new" is among the answers
    new: list[File] = field(default_factory=list)
    known: list[File] = field(default_factory=list)
    odd: list[File] = field(default_factory=list)  # those that show another face


class Placer:
    """Make one for each import, and give it the folders in turn. Each is compared with those before it too."""

    def __init__(self, gallery: Gallery, by: policy.Actor) -> None:
        self.directory, self.comparer = Directory(gallery, by), Comparer.of(gallery)
        self.known = KnownFaces(self.directory, self.comparer, by)
        self._suppressed = SuppressionList()

    def place(self, folder: Folder, answer: Answer) -> Placement:
        placement = Placement(folder)
        try:
            if len(folder.files) > MAX_PHOTOS:
                raise RefusedError(
                    _("A person may have at most %(limit)s photos. About nine are enough.") % {"limit": MAX_PHOTOS}
                )
            if owner := self._owner(placement, answer):
                self._check(owner, folder)
                self._sort_files(placement, owner, answer)
        except RefusedError as refusal:
            placement.problem = str(refusal)
        return placement

    def _owner(self, placement: Placement, answer: Answer) -> Candidate | None:
        """None if there is a question that has no answer."""
        folder = placement.folder
        main = self._main_face(folder.files)
        by_file = self.known.with_files(file.source for file in main)
        by_face = self.known.looking_like(_faces(main))
        named = self._candidates(self.directory.fitting(folder.label))
        possible = named or self._namesakes(folder.label, main)

        for agreeing in (named, possible & by_file, possible & by_face):
            if len(agreeing) == 1:
                [owner] = agreeing
                return self._unless_like(placement, answer, owner, by_file | by_face)
        if named:
            codes = ", ".join(sorted(each.person.code for each in named))
            question = _("“%(label)s” is ambiguous: it fits the ids %(codes)s.") % {
                "label": folder.label,
                "codes": codes,
            }
            return _ask(placement, answer, question, named)
        if len(by_file) == 1 and not possible:
            [owner] = by_file
            # The same file in two new folders may be a placeholder, or a slip.
            if owner.person.pk:
                placement.found_by_file = True
                return self._unless_like(placement, answer, owner, by_face)

        newcomer = Candidate(Person(name=unicodedata.normalize("NFC", folder.label.strip())))
        alike = by_file | by_face
        if not possible and not alike:
            return newcomer
        self._suppressed.check_label(folder.label)
        placement.may_be_new = folder.may_be_new
        names = _listed(alike or possible)
        question = (
            _("The face looks like %(names)s.") % {"names": names}
            if alike
            else _("It may be %(names)s.") % {"names": names}
        )
        # Only a person may say that this is a namesake of someone who refused.
        if answer.who == AS_NAMED and any(each.person.consent in REFUSALS for each in possible):
            answer = Answer()
        return _ask(placement, answer, question, possible | alike, as_named=newcomer)

    def _unless_like(
        self, placement: Placement, answer: Answer, owner: Candidate, alike: set[Candidate]
    ) -> Candidate | None:
        others = alike - {owner}
        if not others or all(file.source in owner.sources for file in placement.folder.files):
            return owner
        self._check_person(owner.person)
        names = _listed(others)
        question = _("These are filed under %(owner)s, but the face looks like %(names)s.") % {
            "owner": owner,
            "names": names,
        }
        return _ask(placement, answer, question, {owner, *others}, as_named=owner)

    def _candidates(self, people: Iterable[Person]) -> set[Candidate]:
        return {self.known.candidate(person) for person in people}

    def _namesakes(self, label: str, files: list[File]) -> set[Candidate]:
        """People of other galleries with this name, but for those who plainly have another face."""
        faces = _faces(files)
        return {
            each
            for each in self._candidates(self.directory.namesakes(label))
            if not (faces and each.faces) or len(self._odd(each, files)) < len(faces)
        }

    def _main_face(self, files: list[File]) -> list[File]:
        """One stray photo must not decide whose folder it is."""
        seen = [file for file in files if file.face is not None]
        if not seen:
            return files
        return [seen[index] for index in group_by_face(np.array(_faces(seen)), self.comparer.same_face)[0]]

    def _odd(self, owner: Candidate, files: list[File]) -> list[File]:
        seen = [file for file in files if file.face is not None]
        return [seen[index] for index in odd_ones(list(owner.faces.values()), _faces(seen), self.comparer.same_face)]

    def _check(self, owner: Candidate, folder: Folder) -> None:
        person = owner.person if owner.person.pk else None
        if person:
            self._check_person(person)
        elif not owner.sources:
            _check_name(folder)
            self._suppressed.check_label(folder.label)
        self._suppressed.check_folder(person, {file.source: file.name for file in folder.files})

    def _check_person(self, person: Person) -> None:
        if person.pk in self.directory.former:
            raise RefusedError(_("%(name)s has left this gallery. Take them back first.") % {"name": person.name})
        if person.consent == ConsentState.DECLINED:
            raise RefusedError(
                _("%(name)s has declined consent, and no import overrides that.") % {"name": person.name}
            )
        if person.consent == ConsentState.WITHDRAWN:
            raise RefusedError(
                _("%(name)s has withdrawn consent, and no import overrides that.") % {"name": person.name}
            )
        self._suppressed.check_person(person)

    def _sort_files(self, placement: Placement, owner: Candidate, answer: Answer) -> None:
        files = list({file.source: file for file in placement.folder.files}.values())
        stored = owner.sources | owner.unapproved_sources
        new = [file for file in files if file.source not in stored]
        odd = self._odd(owner, new)
        new = new if answer.one_face else [file for file in new if file not in odd]
        if len(stored) + len(new) > MAX_PHOTOS:
            raise too_many_photos(owner.person)
        placement.owner, placement.new, placement.odd = owner, new, odd
        placement.known = [file for file in files if file.source in stored]
        self.known.add(owner, {file.source: file.face for file in new})


def _ask(
    placement: Placement, answer: Answer, question: str, choices: set[Candidate], as_named: Candidate | None = None
) -> Candidate | None:
    """An answer counts only if it is one of those on offer now."""
    placement.question, placement.choices = question, sorted(choices, key=str)
    if answer.who == AS_NAMED or (answer.who == NEW and placement.may_be_new):
        return as_named
    return next((each for each in choices if each.key == answer.who), None)


def _check_name(folder: Folder) -> None:
    if not folder.may_be_new:
        raise RefusedError(_("No member has this id or name. Import the class list first."))
    if not 0 < len(folder.label.strip()) <= MAX_NAME_LENGTH:
        raise RefusedError(_("A name must have from 1 to %(limit)s characters.") % {"limit": MAX_NAME_LENGTH})
    if any(unicodedata.category(character) in ("Cs", "Cc") for character in folder.label):
        raise RefusedError(_("The name is not in UTF-8, or has control characters. Rename the folder."))


def _faces(files: list[File]) -> list[Array]:
    return [file.face for file in files if file.face is not None]


def _listed(candidates: set[Candidate]) -> str:
    return str(get_text_list(sorted(map(str, candidates))))
