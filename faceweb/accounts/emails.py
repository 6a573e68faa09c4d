"""Which account an email address stands for. Members type their own unchecked, so several accounts may have one."""

from faceweb.accounts.models import User


def is_same(first: str, second: str) -> bool:
    """Whatever the case. Either comparison alone would take some foreign letters for Latin ones."""
    return first.lower() == second.lower() and first.upper() == second.upper()


def holders(email: str) -> list[User]:
    found = User.objects.filter(email__iexact=email).exclude(email="")
    return [account for account in found if is_same(account.email, email)]


def confirmed_holders(email: str) -> list[User]:
    return [account for account in holders(email) if _is_confirmed(account)]


def _is_confirmed(account: User) -> bool:
    """An administrator gave staff and assistants their address. A member's must agree with the class list.

    Neither is enough alone: a member could type someone else's, and staff could put their own on the list.
    """
    if person := getattr(account, "person", None):
        return is_same(person.email, account.email)
    return account.is_staff or account.assisted_galleries.exists()


def accounts_called(typed: str) -> list[User]:
    """The account with this user name, and the one with this address. A shared address is its confirmed holder's."""
    named = list(User.objects.filter(username=typed, is_active=True))
    addressed = [account for account in holders(typed) if account.is_active]
    if len(addressed) > 1:
        addressed = [account for account in addressed if _is_confirmed(account)]
    return named + addressed if len(addressed) == 1 and addressed != named else named
