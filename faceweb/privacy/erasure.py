"""Deleting all that is held on a person."""

from axes.models import AccessAttempt
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.attendance.people import keep_registers_without
from faceweb.core.errors import RefusedError
from faceweb.enrolment import roster_drafts
from faceweb.enrolment.members import Labels
from faceweb.enrolment.models import DraftPhoto
from faceweb.enrolment.suppression import suppress_identity, suppress_photos
from faceweb.galleries import policy
from faceweb.people.models import Person, forget_faces
from faceweb.privacy.models import Erasure
from faceweb.runtime.models import Email
from faceweb.staff.models import StaffInvitation


@transaction.atomic
def erase(person: Person, by: User | None, *, lasting: bool = True) -> None:
    """One transaction, which needs no worker. A member's account goes too; one that is used for work stays.

    A lasting erasure is repeated if a backup brings the person back, and imports skip them. A merge's is not lasting.
    """
    current = Person.objects.select_for_update().filter(pk=person.pk).first()
    if current is None:
        return
    person = current
    if lasting:
        Erasure.objects.bulk_create((Erasure(person=each) for each in person.uuids), ignore_conflicts=True)
        suppress_identity(person)
        suppress_photos(person)
        keep_registers_without(person)
    elif person.erasure_requests.waiting().exists():
        raise RefusedError(_("%(name)s has asked to be erased. Decide that first.") % {"name": person.name})
    forget_faces([person.pk])
    forget_draft_photos(person)
    roster_drafts.forget_rows_of(person)
    audit(by, AuditEntry.Action.ERASURE, f"Person {person.pk} was erased.")
    Email.objects.filter(about=person.uuid).delete()
    _forget_staff_invitations(person)
    account = person.user
    Person.objects.filter(pk=person.pk).delete()
    names = Q(username__iexact=person.name) | Q(username__iexact=person.email or person.code)
    AccessAttempt.objects.filter(names | Q(username__iexact=account.username) if account else names).delete()
    if account and not policy.works_here(account):
        account.delete()


def forget_draft_photos(person: Person) -> None:
    """A ZIP that nobody has confirmed may hold their photos too."""
    labels = Labels([person], with_emails={person.pk})
    owners = set(DraftPhoto.objects.values_list("owner", flat=True))
    theirs = [owner for owner in owners if labels.by_id_or_email(owner) or labels.by_name(owner)]
    DraftPhoto.objects.filter(owner__in=theirs).delete()


def _forget_staff_invitations(person: Person) -> None:
    theirs = StaffInvitation.objects.filter(email=person.email.lower())
    Email.objects.filter(pk__in=theirs.values("message")).delete()
    theirs.delete()
