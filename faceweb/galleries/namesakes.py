"""Telling apart people who have the same name."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import Count, Exists, OuterRef

from faceweb.accounts.models import User
from faceweb.galleries import policy
from faceweb.galleries.models import Membership
from faceweb.people.models import Person, PersonQuerySet


def namesakes(people: PersonQuerySet, viewer: User) -> dict[int, str]:
    """What to show beside the name of each of these people who shares it with another of them.

    That is their id. A generated id says little, so their email takes its place if the viewer may see that.
    """
    shared = people.order_by().values("sort_name").annotate(count=Count("pk")).filter(count__gt=1)
    found = list(people.filter(sort_name__in=shared.values("sort_name")).only("code", "email", "sort_name"))
    details = {person.pk: person.code for person in found}
    owners = Counter((person.sort_name, person.email) for person in found)
    emails = {
        person.pk: person.email
        for person in found
        if person.has_generated_code and person.email and owners[person.sort_name, person.email] == 1
    }
    if emails:
        visible = policy.people_managed_by(viewer).filter(pk__in=emails)
        details |= {pk: emails[pk] for pk in visible.values_list("pk", flat=True)}
    return details


def namesakes_of(people: Iterable[Person], viewer: User) -> dict[int, str]:
    """The same, for a list that spans the viewer's galleries."""
    members = Membership.objects.filter(gallery__in=policy.galleries_run_by(viewer), person=OuterRef("pk"))
    alike = Person.objects.filter(Exists(members), sort_name__in={person.sort_name for person in people})
    return namesakes(alike, viewer)


def distinct_name(person: Person, details: dict[int, str]) -> str:
    return f"{person.name} ({details[person.pk]})" if person.pk in details else person.name
