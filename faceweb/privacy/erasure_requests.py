"""A member asks to be erased, and an administrator decides, because the marks are the site's record too.

Each action locks the person first, as erasure does, so two of them never cross.
"""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.core.languages import grouped
from faceweb.enrolment.suppression import suppress_photos
from faceweb.people.models import REFUSALS, Consent, ConsentState, Person
from faceweb.privacy.erasure import erase, forget_draft_photos
from faceweb.privacy.models import ErasureRequest


@transaction.atomic
def ask(person: Person, by: User) -> None:
    """Their face data goes at once. Asking again while a request waits files no second one."""
    current = Person.objects.select_for_update().filter(pk=person.pk).first()
    if current is None:
        return
    suppress_photos(current)
    forget_draft_photos(current)
    if current.consent not in REFUSALS:
        state = ConsentState.WITHDRAWN if current.consents else ConsentState.DECLINED
        current.record_consent(state, gettext_noop("Asked to be erased."), by, Consent.How.SELF)
    if not current.erasure_requests.waiting().exists():
        current.erasure_requests.create()
        audit(by, AuditEntry.Action.REQUEST, f"Person {current.pk} asked to be erased.")


@transaction.atomic
def take_back(person: Person, by: User) -> None:
    _close(_waiting(person=person.pk), ErasureRequest.State.TAKEN_BACK, by)


@transaction.atomic
def decline(pk: int, reason: str, by: User) -> None:
    request, reason = _waiting(pk=pk), reason.replace("\0", "").replace("\r\n", "\n").strip()
    if not 0 < len(reason) <= ErasureRequest.MAX_REASON_LENGTH:
        advice = _("To decline, give a reason of at most %(limit)s characters.")
        raise RefusedError(advice % {"limit": grouped(ErasureRequest.MAX_REASON_LENGTH)})
    request.reason = reason
    _close(request, ErasureRequest.State.DECLINED, by)


@transaction.atomic
def grant(pk: int, by: User) -> None:
    person = _waiting(pk=pk).person
    audit(by, AuditEntry.Action.REQUEST, f"The request of person {person.pk} was granted.")
    erase(person, by)


def _waiting(**which: int) -> ErasureRequest:
    requests = ErasureRequest.objects.waiting().filter(**which)
    Person.objects.select_for_update().filter(pk__in=requests.values("person")).first()
    if request := requests.first():
        return request
    raise RefusedError(_("That request is no longer waiting: it was decided or taken back."))


def _close(request: ErasureRequest, state: ErasureRequest.State, by: User) -> None:
    request.state, request.closed, request.closed_by = state, timezone.now(), by
    request.save()
    audit(by, AuditEntry.Action.REQUEST, f"The request of person {request.person_id} was {state}.")
