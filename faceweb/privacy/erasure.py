"""Deleting all that is held on a person."""

from axes.models import AccessAttempt
from django.db import transaction
from django.db.models import Q

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.names import loosely
from faceweb.enrolment.models import Draft, DraftPhoto
from faceweb.people.models import Person, forget_faces
from faceweb.privacy.models import Erasure


@transaction.atomic
def erase(person: Person, by: User | None, *, lasting: bool = True) -> None:
    """One transaction, which needs no worker. A member's account goes too; a staff account stays.

    A lasting erasure is repeated if a backup brings the person back.
    """
    person = Person.objects.select_for_update().filter(pk=person.pk).first() or person
    forget_faces([person.pk])
    _forget_drafts(person)
    audit(by, AuditEntry.Action.ERASURE, f"Person {person.pk} was erased.")
    if lasting:
        Erasure.objects.bulk_create((Erasure(person=each) for each in person.uuids), ignore_conflicts=True)
    account = person.user
    Person.objects.filter(pk=person.pk).delete()
    names = Q(username__iexact=person.name) | Q(username__iexact=person.email or person.code)
    AccessAttempt.objects.filter(names | Q(username__iexact=account.username) if account else names).delete()
    if account and not account.is_staff:
        account.delete()


def _forget_drafts(person: Person) -> None:
    """An import that nobody has confirmed may hold their name or their photos too."""
    labels = {loosely(person.name), loosely(person.code)}
    theirs = [pk for pk, owner in DraftPhoto.objects.values_list("pk", "owner") if loosely(owner) in labels]
    DraftPhoto.objects.filter(pk__in=theirs).delete()
    for draft in Draft.objects.filter(is_roster=True):
        draft.rows = [row for row in draft.rows if row[1] != person.code and (row[1] or loosely(row[2]) not in labels)]
        draft.save()
