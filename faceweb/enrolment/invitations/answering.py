"""What the holder of a link can do with it."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, User, audit, digest
from faceweb.enrolment.invitations import sending
from faceweb.enrolment.invitations.custody import Custody, Pause
from faceweb.enrolment.models import Invitation
from faceweb.people.models import Consent, ConsentState, Person


def find(token: str) -> Invitation | None:
    """Call it in a transaction. It locks the person, so that two of their links are never answered at once."""
    links = Invitation.objects.filter(digest=digest(token), expires__gt=timezone.now())
    Person.objects.select_for_update().filter(pk__in=links.values("person")).first()
    return links.select_related("person__user").first()


def why_paused(invitation: Invitation) -> Pause | None:
    return _custody(invitation.person).why_paused(invitation, invitation.person)


def can_be_replaced(invitation: Invitation) -> bool:
    """Whether a paused link's holder may have a new one sent to the person's own address."""
    person, custody = invitation.person, _custody(invitation.person)
    if not (settings.SENDS_EMAIL and person.email) or custody.why_paused(invitation, person) != Pause.SHARED_SINCE:
        return False
    return custody.is_safe_with(custody.readers_of_address(person), person)


def replace(invitation: Invitation, site: str) -> None:
    """Whoever asks may be the wrong person, so their browser does not choose the email's language."""
    person = invitation.person
    sending.email_links({person: _custody(person).readers_of_address(person)}, None, site)
    invitation.delete()


def attach(person: Person, account: User) -> None:
    person.user = account
    person.save(update_fields=["user"])
    if account.is_staff:
        audit(account, AuditEntry.Action.ROLE, f"Account {account.pk} took the invitation of person {person.pk}.")


@transaction.atomic
def detach(person: Person, by: User) -> None:
    """The remedy for a link that the wrong account used. The account itself stays."""
    if person.user_id:
        audit(by, AuditEntry.Action.ROLE, f"Account {person.user_id} no longer opens the record of person {person.pk}.")
        person.user = None
        person.save(update_fields=["user"])
        sending.end(person.invitations.all())


def agree(invitation: Invitation, wording: str) -> None:
    person = invitation.person
    person.record_consent(ConsentState.GIVEN, wording, person.user, Consent.How.SELF)
    sending.end(person.invitations.all())


def decline(invitation: Invitation, wording: str) -> None:
    """Saying no needs no account. The link that they used stays, so that they can still make one."""
    person = invitation.person
    person.record_consent(ConsentState.DECLINED, wording, person.user, Consent.How.SELF)
    sending.end(person.invitations.exclude(pk=invitation.pk))
    invitation.declined = True
    invitation.save(update_fields=["declined"])


def _custody(person: Person) -> Custody:
    return Custody(Person.objects.filter(pk=person.pk))
