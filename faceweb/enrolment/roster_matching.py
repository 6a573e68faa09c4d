"""Finding the people of a class list on the site: by id, then email, then name."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from faceweb.core.names import folded, loosely
from faceweb.enrolment.roster_file import Row
from faceweb.people.models import Alias, Person

SOMEONE_ELSE = 0  # an answer in place of a person's row number


@dataclass(eq=False)
class Entry:
    """One person of the list, who may be on several rows."""

    line: int
    code: str
    name: str
    email: str
    members: list[Collection[int]] = field(default_factory=list)  # of each of their galleries, past ones too
    person: Person | None = None
    found_by_id: bool = False
    candidates: list[Person] = field(default_factory=list)  # who it might be, if that is unsure
    question: str = ""  # until it is answered
    problem: str = ""

    def is_member(self, person: Person) -> bool:
        return any(person.pk in members for members in self.members)


def name_key(name: str) -> str:
    """The same for “Lovelace, Ada” and “ada lovelace”."""
    last, _comma, first = name.partition(",")
    return loosely(f"{first} {last}")


def name_words(name: str) -> frozenset[str]:
    """The same whatever the accents and the order."""
    return frozenset(folded(name).replace(",", " ").replace("-", " ").replace("_", " ").split())


def gather(rows: list[Row]) -> tuple[dict[int, Entry], dict[int, str]]:
    """Each line's entry, and the problems of lines that contradict an earlier one."""
    codes = {(name_key(row.name), row.email.lower()): row.code for row in rows if row.code and row.email}
    entries: dict[object, Entry] = {}
    earlier: defaultdict[Entry, list[Row]] = defaultdict(list)
    by_line, problems = {}, {}
    for row in rows:
        identity = (name_key(row.name), row.email.lower())
        code = row.code or codes.get(identity, "")
        entry = by_line[row.line] = entries.setdefault(code or identity, Entry(row.line, code, row.name, row.email))
        entry.email = entry.email or row.email
        if name_key(entry.name) != name_key(row.name) or row.email.lower() not in ("", entry.email.lower()):
            problems[row.line] = _("Line %(line)s has the same id, with another name or email.") % {"line": entry.line}
        elif not code and earlier[entry] and (problem := _repetition(row, earlier[entry][-1])):
            problems[row.line] = problem
        earlier[entry].append(row)
    return by_line, problems


def _repetition(row: Row, earlier: Row) -> str:
    if (row.course, row.groups) == (earlier.course, earlier.groups):
        return _("Line %(line)s is the same. Give ids.") % {"line": earlier.line}
    if not row.email:
        return _("Line %(line)s has the same name. Give ids or emails, which show whether it is one person.") % {
            "line": earlier.line
        }
    return ""


class Matcher:
    """`known` are the people whom the importer may be told about. `answers` maps lines to the people chosen."""

    def __init__(self, entries: list[Entry], known: Collection[int], answers: Mapping[int, int]) -> None:
        self._entries, self._known, self._answers = entries, known, answers
        self._by_code: dict[str, Person] = {}
        self._by_email: defaultdict[str, list[Person]] = defaultdict(list)
        self._by_words: defaultdict[frozenset[str], list[Person]] = defaultdict(list)
        for person in Person.objects.all():
            self._by_code[person.code] = person
            self._by_words[name_words(person.name)].append(person)
            if person.email:
                self._by_email[person.email.lower()].append(person)
        self._by_retired_id: dict[str, Person] = {}
        for alias in Alias.objects.select_related("person"):
            self._add_alias(alias)
        self._taken: dict[Person, Entry] = {}

    def _add_alias(self, alias: Alias) -> None:
        if alias.kind == Alias.Kind.ID:
            self._by_retired_id[alias.value] = alias.person
        elif alias.kind == Alias.Kind.EMAIL and alias.person not in self._by_email[alias.value.lower()]:
            self._by_email[alias.value.lower()].append(alias.person)
        elif alias.kind == Alias.Kind.NAME and alias.person not in self._by_words[name_words(alias.value)]:
            self._by_words[name_words(alias.value)].append(alias.person)

    def match(self) -> None:
        """Surer signs go first for the whole list, so that a weak one never takes a person who is on another row."""
        by_id = (self._with_id, self._with_retired_id)
        for find in (*by_id, self._with_email_and_name, self._with_email, self._with_name):
            found = {entry: self._free(find(entry)) for entry in self._entries if not entry.person}
            claims = Counter(person for people in found.values() for person in people)
            for entry, people in found.items():
                if len(people) == 1 and claims[people[0]] == 1:
                    self._take(entry, people[0])
                    entry.found_by_id = find in by_id
        for entry in self._entries:
            if not entry.person and self._with_retired_id(entry):
                entry.problem = _("This id was merged with that of another row. Leave this row out.")
            elif not entry.person:
                self._ask(entry)

    def _free(self, people: list[Person]) -> list[Person]:
        return [person for person in people if person not in self._taken]

    def _take(self, entry: Entry, person: Person) -> None:
        entry.person, self._taken[person] = person, entry

    def _with_id(self, entry: Entry) -> list[Person]:
        return [self._by_code[entry.code]] if entry.code in self._by_code else []

    def _with_retired_id(self, entry: Entry) -> list[Person]:
        return [self._by_retired_id[entry.code]] if entry.code in self._by_retired_id else []

    def _with_email_and_name(self, entry: Entry) -> list[Person]:
        people = self._by_email[entry.email.lower()]
        return [each for each in people if _ids_agree(entry, each) and name_words(each.name) == name_words(entry.name)]

    def _with_email(self, entry: Entry) -> list[Person]:
        """Brothers and sisters share an address and a surname, so the first name must fit too."""
        people = [each for each in self._by_email[entry.email.lower()] if each.pk in self._known]
        return [each for each in people if _ids_agree(entry, each) and _first_names_agree(entry.name, each.name)]

    def _with_name(self, entry: Entry) -> list[Person]:
        return [
            each
            for each in self._namesakes(entry)
            if name_key(each.name) == name_key(entry.name) and _ids_agree(entry, each) and _emails_agree(entry, each)
        ]

    def _namesakes(self, entry: Entry) -> list[Person]:
        return [each for each in self._by_words[name_words(entry.name)] if entry.is_member(each)]

    def _ask(self, entry: Entry) -> None:
        namesakes = self._namesakes(entry)
        same_email = [each for each in self._by_email[entry.email.lower()] if each.pk in self._known]
        same_digits = [each for each in namesakes if entry.code and each.code.lstrip("0") == entry.code.lstrip("0")]
        doubts = {
            _("A member of this name has the id %(id)s. Did a spreadsheet drop the leading zeros?"): same_digits,
            _("%(name)s (%(id)s) has the same email address."): [
                each
                for each in same_email
                if _ids_agree(entry, each) or name_words(each.name) == name_words(entry.name)
            ],
            _("The member %(name)s (%(id)s) has this name, or nearly."): [
                each for each in namesakes if _ids_agree(entry, each)
            ],
        }
        for question, people in doubts.items():
            # Whoever an earlier answer took stays on offer, so that the answers can be swapped.
            for person in people:
                is_open = person not in self._taken or self._taken[person].candidates
                if is_open and person not in entry.candidates:
                    entry.candidates.append(person)
                    entry.question = entry.question or question % {"name": person.name, "id": person.code}
        if entry.candidates:
            self._apply_answer(entry)
        elif namesakes and not entry.code and not entry.email:
            entry.problem = _("Line %(line)s has the same name. Give ids.") % {"line": self._taken[namesakes[0]].line}

    def _apply_answer(self, entry: Entry) -> None:
        answer = self._answers.get(entry.line)
        chosen = next((each for each in entry.candidates if each.pk == answer), None)
        if chosen and chosen in self._taken:
            entry.question = _("Line %(line)s is that person already.") % {"line": self._taken[chosen].line}
        elif chosen:
            entry.question = ""
            self._take(entry, chosen)
        elif answer == SOMEONE_ELSE:
            entry.question = ""


def _ids_agree(entry: Entry, person: Person) -> bool:
    return not entry.code or person.has_generated_code


def _emails_agree(entry: Entry, person: Person) -> bool:
    return not entry.email or person.email.lower() in ("", entry.email.lower())


def _first_names_agree(one: str, other: str) -> bool:
    """“A. Lovelace” fits “Ada King”."""
    first_names = (folded(name_key(name)).partition(" ")[0].rstrip(".") for name in (one, other))
    short, long = sorted(first_names, key=len)
    return short in (long, long[:1])
