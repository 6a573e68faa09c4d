"""Adding people to a gallery, and finding them again from a folder's or a file's name."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from django.db import transaction

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.core.names import loosely
from faceweb.enrolment.photos import Shot, add_shots
from faceweb.enrolment.suppression import SuppressionList
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import REFUSALS, Consent, ConsentState, Person


class Directory:
    """A gallery's past and present members, as they were when this was made."""

    def __init__(self, gallery: Gallery) -> None:
        self.suppressed = SuppressionList()
        self._exactly: defaultdict[str, set[Person]] = defaultdict(set)
        self._loosely: defaultdict[str, set[Person]] = defaultdict(set)
        self._current = set(gallery.roster().values_list("pk", flat=True)) if gallery.pk else set()
        for person in gallery.past_and_present() if gallery.pk else ():
            for label in (person.code, person.name):
                self._exactly[label].add(person)
                self._loosely[loosely(label)].add(person)

    def __contains__(self, label: str) -> bool:
        return loosely(label) in self._loosely

    def fitting(self, label: str) -> set[Person]:
        return self._exactly.get(label) or self._loosely.get(loosely(label)) or set()

    def find(self, label: str) -> Person | None:
        people = self.fitting(label)
        if len(people) > 1:
            codes = ", ".join(sorted(person.code for person in people))
            raise RefusedError(f"“{label}” is ambiguous: it fits the members with ids {codes}. Use the id.")
        return next(iter(people), None)

    def to_enrol(self, label: str) -> Person | None:
        """The member whom these photos are of; None if it is someone new."""
        person = self.find(label)
        if person and person.pk not in self._current:
            raise RefusedError(f"{person.name} has left this gallery. Take them back first.")
        if person and person.consent in REFUSALS:
            raise RefusedError(f"{person.name} has {person.consent} consent, and no import overrides that.")
        if not person and not 0 < len(label.strip()) <= 200:
            raise RefusedError("A name must have from 1 to 200 characters.")
        if not person and any(unicodedata.category(character) in ("Cs", "Cc") for character in label):
            raise RefusedError("The name is not in UTF-8, or has control characters. Rename the folder.")
        if person:
            self.suppressed.check_person(person)
        else:
            self.suppressed.check_label(label)
        return person


@transaction.atomic
def import_shots(
    gallery: Gallery, directory: Directory, shots: Mapping[str, list[Shot]], wording: str, by: User | None
) -> int:
    """Enrol each label's shots, creating people and recording their consent as needed. Returns the photos added."""
    by_person: defaultdict[Person, list[Shot]] = defaultdict(list)
    for label, taken in shots.items():
        person = directory.to_enrol(label) or memberships.add_new(
            gallery, Person(name=unicodedata.normalize("NFC", label.strip())), by
        )
        if Person.objects.select_for_update().filter(pk=person.pk, consent=ConsentState.NOT_ASKED).exists():
            person.record_consent(ConsentState.GIVEN, wording, by, Consent.How.IMPORT)
        by_person[person] += taken
    return len(add_shots(by_person))
