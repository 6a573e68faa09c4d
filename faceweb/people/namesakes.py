"""Telling apart people who have the same name."""

from collections import defaultdict
from collections.abc import Iterable

from faceweb.core.names import folded
from faceweb.people.models import Person


def distinctions(people: Iterable[Person], *, with_emails: bool = False) -> dict[int, str]:
    """What to show beside each name that several of these people have, by `pk`. The others are left out.

    That is their id. For someone who was given none, it is their email address if that is theirs alone, and otherwise
    the id that the site made for them. Pass `with_emails` only if the viewer may see these people's addresses.
    """
    by_name: defaultdict[str, set[Person]] = defaultdict(set)
    for person in people:
        by_name[folded(person.name)].add(person)
    return {
        person.pk: person.email if with_emails and _email_says_more(person, namesakes) else person.code
        for namesakes in by_name.values()
        if len(namesakes) > 1
        for person in namesakes
    }


def labels(people: Iterable[Person], *, with_emails: bool = False) -> dict[int, str]:
    """Everyone's name by `pk`, with any distinction in brackets: for options, labels and messages."""
    everyone = list(people)
    notes = distinctions(everyone, with_emails=with_emails)
    return {each.pk: f"{each.name} ({notes[each.pk]})" if each.pk in notes else each.name for each in everyone}


def _email_says_more(person: Person, namesakes: set[Person]) -> bool:
    is_shared = any(other.email.lower() == person.email.lower() for other in namesakes - {person})
    return person.has_generated_code and bool(person.email) and not is_shared
