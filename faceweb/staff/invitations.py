"""Inviting staff. A role is given only to whoever opens the link, never to an account for having the address."""

import uuid
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from faceweb.accounts.emails import confirmed_holders
from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.galleries.models import Gallery
from faceweb.runtime import mail
from faceweb.runtime.models import Email
from faceweb.staff.models import StaffInvitation, StaffRole
from faceweb.staff.roles import Access, set_access


@dataclass(frozen=True)
class Invitee:
    email: str
    role: StaffRole
    galleries: frozenset[Gallery]


class Outcome(StrEnum):
    INVITED = "invited"
    WAITING = "already invited"
    JOINED = "already joined"


@transaction.atomic
def invite(invitees: list[Invitee], by: User, site: str) -> Counter[Outcome]:
    """`site` is the address with which links begin. The same list a second time sends nothing."""
    return Counter(_invite(invitee, by, site) for invitee in invitees)


def _invite(invitee: Invitee, by: User, site: str) -> Outcome:
    email, galleries = invitee.email.lower(), invitee.galleries
    invitation = StaffInvitation.objects.select_for_update().filter(email=email).first()
    if invitation is None:
        if any(_has_joined(account, invitee) for account in confirmed_holders(email)):
            return Outcome.JOINED
        invitation = StaffInvitation(email=email, by=by, expires=timezone.now())
    elif invitation.is_open and invitation.role == invitee.role:
        offered = frozenset(invitation.galleries.all())
        if galleries <= offered and not invitation.has_failed:
            return Outcome.WAITING
        galleries |= offered
    invitation.role = invitee.role
    invitation.save()
    invitation.galleries.set(galleries)
    send(invitation, by, site)
    return Outcome.INVITED


def _has_joined(account: User, invitee: Invitee) -> bool:
    access = Access.of(account)
    return access.is_active and access.plus(invitee.role, invitee.galleries) == access


@transaction.atomic
def send(invitation: StaffInvitation, by: User, site: str) -> None:
    """A link that still works is kept, and lasts longer. One that has stopped is never brought back."""
    if not invitation.is_open:
        invitation.uuid = uuid.uuid4()
    invitation.by, invitation.expires = by, timezone.now() + StaffInvitation.LIFETIME
    _drop_message(invitation)
    if settings.SENDS_EMAIL:
        invitation.message = _compose(invitation, site)
        invitation.message.save()
    invitation.save()
    audit(by, AuditEntry.Action.ROLE, f"{invitation} was issued, for the role {invitation.role}.")


def _compose(invitation: StaffInvitation, site: str) -> Email:
    """Someone with no account has no language yet, so they get that of whoever invites them."""
    recipient = next(iter(confirmed_holders(invitation.email)), invitation.by)
    context = {"invitation": invitation, "link": site + invitation.get_absolute_url()}
    with translation.override(recipient.language):
        subject, body = _("Your invitation to FaceWeb"), render_to_string("staff/invitation.txt", context)
    return mail.compose(invitation.email, subject, body, reply_to=invitation.by.email)


@transaction.atomic
def revoke(invitation: StaffInvitation, by: User) -> None:
    audit(by, AuditEntry.Action.ROLE, f"{invitation} was revoked.")
    _drop_message(invitation)
    invitation.delete()


def may_be_shared(account: User) -> bool:
    """Staff can make a member's account with someone else's address, into which single sign-on then leads that someone.

    Its two ways in may thus be two people's. To take a role, it must give its password, and is connected afresh.
    """
    return not account.is_staff and account.has_usable_password() and account.sso_links.exists()


@transaction.atomic
def accept(invitation: StaffInvitation, account: User) -> None:
    if may_be_shared(account):
        account.sso_links.all().delete()
    audit(account, AuditEntry.Action.ROLE, f"{invitation} was accepted by account {account.pk}.")
    offered = frozenset(invitation.galleries.all())
    set_access(account, Access.of(account).plus(invitation.role, offered), invitation.by)
    _drop_message(invitation)
    invitation.delete()


def _drop_message(invitation: StaffInvitation) -> None:
    Email.objects.filter(pk=invitation.message_id or 0).delete()
    invitation.message = None
