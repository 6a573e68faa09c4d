"""The remedy for one person who is on the site twice."""

from __future__ import annotations

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.attendance import people as attendance
from faceweb.core.errors import RefusedError
from faceweb.enrolment.models import Invitation
from faceweb.galleries import memberships, policy
from faceweb.history.models import Sighting
from faceweb.people.models import MAX_LEARNT_PHOTOS, REFUSALS, Alias, Consent, ConsentState, Person
from faceweb.people.signals import Change, announce
from faceweb.privacy.erasure import erase
from faceweb.runtime.models import Email

MERGED = gettext_noop("Two records of one person were merged.")


@dataclass(frozen=True)
class Details:
    """What the one person is left with."""

    code: str
    name: str
    email: str
    user: User | None

    @classmethod
    def usual(cls, kept: Person, double: Person) -> Details:
        """A real id comes from a class list, so its name and email are preferred with it."""
        first, second = (double, kept) if kept.has_generated_code and not double.has_generated_code else (kept, double)
        return cls(first.code, first.name, first.email or second.email, first.user or second.user)


def consent_after(*both: Person) -> ConsentState:
    """A refusal by either stands."""
    order = (ConsentState.WITHDRAWN, ConsentState.DECLINED, ConsentState.GIVEN, ConsentState.NOT_ASKED)
    return next(state for state in order if state in [person.consent for person in both])


def check_mergeable(*both: Person) -> None:
    """Granting the request afterwards would erase more than was asked for."""
    for person in both:
        if person.erasure_requests.waiting().exists():
            raise RefusedError(_("%(name)s has asked to be erased. Decide that first.") % {"name": person.name})


@transaction.atomic
def merge(kept: Person, double: Person, by: User, details: Details | None = None) -> None:
    """Give one person all that is held on their double, then delete the double. It cannot be undone."""
    locked = Person.objects.select_for_update().order_by("pk").in_bulk([kept.pk, double.pk])
    if len(locked) != 2:
        raise RefusedError(_("Choose two different people. One of these may have been merged or erased already."))
    kept, double = locked[kept.pk], locked[double.pk]
    check_mergeable(kept, double)
    details = details or Details.usual(kept, double)

    double.photos.exclude(source__in=kept.photos.values("source")).update(person=kept)
    memberships.combine(kept, double)
    Sighting.objects.filter(first_named=double).update(first_named=kept)
    double.sightings.update(person=kept)
    attendance.combine(kept, double, by)
    double.erasure_requests.update(person=kept)
    _combine_warnings(kept, double)
    _combine_learning(kept, double, by)
    _combine_consent(kept, double, by)
    # Whoever holds a link to one record must not get the other with it.
    Invitation.objects.filter(person__in=[kept, double]).delete()
    _keep_one_account(kept, double, details.user)

    former = [*_labels_of(kept), *_labels_of(double)]
    Person.objects.filter(pk=kept.pk).update(merged=[*kept.merged, *double.uuids])
    audit(by, AuditEntry.Action.MERGE, f"Person {double.pk} was merged into person {kept.pk}.")
    erase(double, by, lasting=False)
    kept.code, kept.name, kept.email = details.code, details.name, details.email
    kept.save_details()
    for kind, value in former:
        kept.remember(kind, value)
    announce([kept.pk], Change.FACE_DATA)


def _labels_of(person: Person) -> list[tuple[Alias.Kind, str]]:
    present = [(Alias.Kind.ID, person.code), (Alias.Kind.NAME, person.name), (Alias.Kind.EMAIL, person.email)]
    return present + [(Alias.Kind(alias.kind), alias.value) for alias in person.aliases.all()]


def _combine_warnings(kept: Person, double: Person) -> None:
    """So that nobody is warned twice about the same absences."""
    same = kept.warnings.filter(gallery=OuterRef("gallery"), absences=OuterRef("absences"))
    double.warnings.filter(~Exists(same)).update(person=kept)
    Email.objects.filter(pk__in=kept.warnings.values("email")).update(about=kept.uuid)


def _combine_learning(kept: Person, double: Person, by: User) -> None:
    """Here too a refusal by either stands. Of too many learnt photos, the latest stay."""
    has_refused = any(each.learning_consents.exists() and not each.allows_learning for each in (kept, double))
    double.learning_consents.update(person=kept)
    if has_refused:
        kept.record_learning(False, MERGED, by, Consent.How.MERGE)
    surplus = kept.photos.only_learnt().order_by("-pk").values_list("pk", flat=True)[MAX_LEARNT_PHOTOS:]
    kept.photos.filter(pk__in=list(surplus)).discard()


def _combine_consent(kept: Person, double: Person, by: User) -> None:
    state = consent_after(kept, double)
    double.consent_records.update(person=kept)
    latest = kept.consent_records.first()
    if state in REFUSALS or (latest and latest.state != state):
        kept.record_consent(state, MERGED, by, Consent.How.MERGE)
    else:
        Person.objects.filter(pk=kept.pk).update(consent=state)


def _keep_one_account(kept: Person, double: Person, account: User | None) -> None:
    """The other is deleted, unless it is also used for work."""
    others = {kept.user, double.user} - {account}
    Person.objects.filter(pk=double.pk).update(user=None)
    kept.user = account
    kept.save(update_fields=["user"])
    for other in others:
        if other and not policy.works_here(other):
            other.delete()
