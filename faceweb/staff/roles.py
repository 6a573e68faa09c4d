"""What an account may do, and where. An assistant is not staff: they are only among a gallery's assistants."""

from dataclasses import dataclass, replace
from typing import Self

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from faceweb.accounts.models import AuditEntry, Role, User, audit, is_only_administrator
from faceweb.core.errors import RefusedError
from faceweb.galleries.models import Gallery
from faceweb.staff.models import ROLE_NAMES, StaffRole


@dataclass(frozen=True)
class Access:
    role: Role
    runs: frozenset[Gallery]
    assists: frozenset[Gallery]
    draws_on_site: bool
    is_active: bool

    @classmethod
    def of(cls, account: User) -> Self:
        runs = frozenset(account.galleries.all() if account.is_staff else ())
        assists = frozenset(account.assisted_galleries.all())
        return cls(account.role, runs, assists, account.is_staff and account.draws_on_site, account.is_active)

    @property
    def title(self) -> str:
        return (StaffRole.ASSISTANT if self.role == Role.MEMBER and self.assists else self.role).value

    @property
    def role_name(self) -> str:
        return str(ROLE_NAMES[self.title])

    def plus(self, role: str, galleries: frozenset[Gallery]) -> Self:
        """With what an invitation offers. It never takes anything away."""
        if role == StaffRole.ASSISTANT:
            return replace(self, assists=self.assists | (galleries - self.runs))
        higher = self.role if self.role == Role.ADMINISTRATOR else Role(role)
        return replace(self, role=higher, runs=self.runs | galleries, assists=self.assists - galleries)


def staff_and_assistants() -> QuerySet[User]:
    assisting = Gallery.assistants.through.objects.values("user")
    return User.objects.filter(Q(is_staff=True) | Q(pk__in=assisting))


@transaction.atomic
def set_access(account: User, access: Access, by: User) -> None:
    if not (access.role == Role.ADMINISTRATOR and access.is_active) and is_only_administrator(account):
        raise RefusedError(_("This is the only administrator. Make another one first."))
    before = Access.of(account)
    account.role, account.draws_on_site, account.is_active = access.role, access.draws_on_site, access.is_active
    account.save()
    account.galleries.set(access.runs)
    account.assisted_galleries.set(access.assists)
    for change in _changes(before, access):
        audit(by, AuditEntry.Action.ROLE, f"Account {account.pk} {change}.")
    if access.draws_on_site != before.draws_on_site:
        may = "may now" if access.draws_on_site else "may no longer"
        audit(by, AuditEntry.Action.SHARING, f"Account {account.pk} {may} add any of the site's people.")


def _changes(before: Access, after: Access) -> list[str]:
    changes = []
    if after.title != before.title:
        changes.append(f"is now {after.title}")
    if after.is_active != before.is_active:
        changes.append("is now active" if after.is_active else "is now inactive")
    moves = {
        "now runs": after.runs - before.runs,
        "no longer runs": before.runs - after.runs,
        "now assists in": after.assists - before.assists,
        "no longer assists in": before.assists - after.assists,
    }
    return changes + [f"{verb} gallery {gallery.pk}" for verb, galleries in moves.items() for gallery in galleries]
