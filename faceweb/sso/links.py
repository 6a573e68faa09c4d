"""Finding the account of someone whom the provider has identified."""

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from faceweb.accounts import emails
from faceweb.accounts.models import AuditEntry, User, audit, free_username
from faceweb.core.errors import RefusedError
from faceweb.people.models import Person
from faceweb.sso.identity import Identity
from faceweb.sso.models import Link


@transaction.atomic
def account_of(identity: Identity) -> User | None:
    """By the subject. Only the first time by the address, and only if that leaves no doubt."""
    link = Link.objects.filter(issuer=identity.issuer, subject=identity.subject).first()
    account = link.user if link else _first_match(identity)
    if account and not account.is_active:
        raise RefusedError(_("Your account here is switched off. Ask an administrator."))
    if account and not link:
        connect(account, identity)
    return account


def _first_match(identity: Identity) -> User | None:
    if not identity.is_verified:
        return None
    holders = emails.confirmed_holders(identity.email)
    if not holders:
        return _new_member_account(identity.email)
    candidates = [account for account in holders if account.is_active] or holders
    return candidates[0] if len(candidates) == 1 else None


def _new_member_account(email: str) -> User | None:
    """An invitation would go to the same address, so this opens nothing that the address could not."""
    listed = Person.objects.select_for_update().filter(email__iexact=email)
    people = [person for person in listed if emails.is_same(person.email, email)]
    if len(people) != 1 or people[0].user:
        return None
    person = people[0]
    person.user = User.objects.create_user(free_username(email), person.email)
    person.save(update_fields=["user"])
    return person.user


def connect(account: User, identity: Identity) -> None:
    try:
        with transaction.atomic():
            Link.objects.create(user=account, issuer=identity.issuer, subject=identity.subject)
            audit(account, AuditEntry.Action.SIGN_ON, f"Account {account.pk} was connected.")
    except IntegrityError:
        raise RefusedError(
            _("The account here is already connected to another at the provider. An administrator can disconnect it.")
        ) from None


@transaction.atomic
def disconnect(account: User, by: User) -> None:
    account.sso_links.all().delete()
    audit(by, AuditEntry.Action.SIGN_ON, f"Account {account.pk} was disconnected.")
