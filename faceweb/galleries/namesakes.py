"""Finding the people who share a name in a gallery, or across a user's galleries."""

from collections.abc import Iterable

from django.db.models import Count, Exists, OuterRef

from faceweb.accounts.models import User
from faceweb.galleries import policy
from faceweb.galleries.models import Membership
from faceweb.people.models import Person, PersonQuerySet
from faceweb.people.namesakes import distinctions


def namesakes(people: PersonQuerySet, viewer: User) -> dict[int, str]:
    """The `distinctions` among these people, with the email addresses that the viewer may see."""
    shared = people.order_by().values("sort_name").annotate(count=Count("pk")).filter(count__gt=1)
    found = list(people.filter(sort_name__in=shared.values("sort_name")).only("name", "code", "email"))
    details = distinctions(found)
    emails = dict(distinctions(found, with_emails=True).items() - details.items())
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
