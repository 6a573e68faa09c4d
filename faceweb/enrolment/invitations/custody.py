"""Keeping links from staff who must not have them.

A link makes an account that opens a person's whole record. Staff may hold it only while that person is wholly theirs,
so each link records who may know it, and is checked again whenever it is used.
"""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import F, QuerySet, TextChoices
from django.db.models.functions import Lower
from django.utils.translation import gettext_lazy

from faceweb.accounts.models import User
from faceweb.enrolment.models import ChangedAddress, Invitation
from faceweb.galleries import policy
from faceweb.galleries.models import Membership
from faceweb.people.models import Person


class Pause(TextChoices):
    """Why a link does not work for now."""

    ADDRESS_CHANGED = "address", gettext_lazy("Their address has changed since the link was sent.")
    SHARED_SINCE = (
        "shared",
        gettext_lazy("The link was paused, because staff who may know it no longer run all of their galleries."),
    )


def as_holders(user: User) -> list[int]:
    """Administrators can open every record anyway."""
    return [] if policy.is_administrator(user) else [user.pk]


class Custody:
    """Answers for many people, in a number of queries that does not grow with them."""

    def __init__(self, people: QuerySet[Person]) -> None:
        self._people = people.values("pk")
        self._wholly_of: dict[int, set[int]] = {}
        self._readers: defaultdict[int, set[int]] = defaultdict(set)
        for person, staff in ChangedAddress.objects.filter(person__in=self._people).values_list("person", "staff"):
            self._readers[person].update(staff)
        with_the_address_of_their_staff = (
            Membership.objects.filter(person__in=self._people)
            .exclude(person__email="")
            .annotate(reader=F("gallery__staff"), address=Lower("gallery__staff__email"))
            .filter(address=Lower("person__email"))
        )
        staff_only = with_the_address_of_their_staff.filter(reader__in=User.objects.filter(is_superuser=False))
        for person, reader in staff_only.values_list("person", "reader"):
            self._readers[person].add(reader)

    def readers_of_address(self, person: Person) -> list[int]:
        """The staff who may have pointed this person's email at themselves."""
        return sorted(self._readers[person.pk])

    def is_safe_with(self, holders: Iterable[int], person: Person) -> bool:
        """Once someone has an account, their link does nothing without it."""
        return bool(person.user_id) or all(person.pk in self._people_wholly_of(holder) for holder in holders)

    def why_paused(self, invitation: Invitation, person: Person) -> Pause | None:
        if invitation.address and invitation.address.lower() != person.email.lower():
            return Pause.ADDRESS_CHANGED
        return None if self.is_safe_with(invitation.holders, person) else Pause.SHARED_SINCE

    def _people_wholly_of(self, holder: int) -> set[int]:
        if holder not in self._wholly_of:
            user = User.objects.filter(pk=holder, is_active=True).first()
            theirs = policy.people_wholly_of(user) if user else Person.objects.none()
            self._wholly_of[holder] = set(theirs.filter(pk__in=self._people).values_list("pk", flat=True))
        return self._wholly_of[holder]
