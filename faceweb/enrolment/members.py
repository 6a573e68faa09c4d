"""Finding people again from a folder's or a file's name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from faceweb.core.names import in_other_order, loosely
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person

MAX_COUNTING_DIGITS = 3  # Folders called 1, 2, 3 are more likely numbered than named by another gallery's ids.


class Labels:
    """The ids, emails and names that some people go by. A label fits by the first of these that anyone has."""

    def __init__(self, people: Iterable[Person], with_emails: set[int]) -> None:
        self._people: defaultdict[tuple[str, str], set[Person]] = defaultdict(set)
        for person in people:
            for kind, text in _labels_of(person):
                if text and (person.pk in with_emails or "email" not in kind):
                    self._people[kind, text].add(person)

    def by_id_or_email(self, label: str) -> set[Person]:
        return self._first(label, "exact id", ["id", "former id", "email", "former email"])

    def by_name(self, label: str) -> set[Person]:
        kinds = ["name", "former name", "reordered name"]
        for name in (label, in_other_order(label)):
            if people := self._first(name, "exact name", kinds):
                return people
        return set()

    def _first(self, label: str, exact: str, loose: list[str]) -> set[Person]:
        text = loosely(label)
        keys = [(exact, label), *((kind, text) for kind in loose)]
        return next((self._people[key] for key in keys if key in self._people), set())


def _labels_of(person: Person) -> Iterator[tuple[str, str]]:
    yield from (("exact id", person.code), ("id", loosely(person.code)), ("email", loosely(person.email)))
    yield from (("exact name", person.name), ("name", loosely(person.name)))
    yield "reordered name", loosely(in_other_order(person.name))
    for alias in person.aliases.all():
        yield f"former {alias.kind}", alias.key


class Directory:
    """Whom an import may find, as they were when this was made.

    That is the gallery's past and present members, and the other people whom the importer manages.
    """

    def __init__(self, gallery: Gallery, by: policy.Actor) -> None:
        members = list(gallery.past_and_present().prefetch_related("aliases")) if gallery.pk else []
        managed = list(policy.people_managed_by(by).prefetch_related("aliases"))
        self.managed = {person.pk for person in managed}
        self.current = set(gallery.roster().values_list("pk", flat=True)) if gallery.pk else set()
        self.former = {person.pk for person in members} - self.current
        self.people = {person.pk: person for person in (*members, *managed)}
        self._members = Labels(members, with_emails=self.managed)
        self._managed = Labels(managed, with_emails=self.managed)

    def __contains__(self, label: str) -> bool:
        return bool(self.fitting(label))

    def fitting(self, label: str) -> set[Person]:
        """Those whom the label names with some certainty."""
        if people := self._members.by_id_or_email(label) or self._members.by_name(label):
            return people
        is_counting = label.isdecimal() and len(label) <= MAX_COUNTING_DIGITS
        return set() if is_counting else self._managed.by_id_or_email(label)

    def namesakes(self, label: str) -> set[Person]:
        """Those of any gallery whom it might name."""
        return self._managed.by_id_or_email(label) or self._managed.by_name(label)
