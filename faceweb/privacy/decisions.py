"""What a restore must not undo."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import Max
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, User
from faceweb.devices.models import Key
from faceweb.people.models import REFUSALS, Consent, ConsentState, Person, forget_faces
from faceweb.privacy.erasure import erase
from faceweb.privacy.models import Erasure


@contextmanager
def decisions_kept() -> Iterator[None]:
    """Read erasures, refusals, revocations and the audit log before the block replaces them, and redo them after."""
    erased, log = list(Erasure.objects.all()), list(AuditEntry.objects.select_related("by"))
    refusers = Person.objects.filter(consent_records__state__in=REFUSALS).annotate(
        refused_at=Max("consent_records__at")
    )
    refusals = {uuid: person for person in refusers for uuid in person.uuids}
    revoked = list(Key.objects.exclude(revoked=None).values_list("digest", flat=True))
    yield
    logged, accounts = set(AuditEntry.objects.values_list("at", "detail")), User.objects.in_bulk(field_name="username")
    AuditEntry.objects.bulk_create(
        AuditEntry(
            at=entry.at, by=entry.by and accounts.get(entry.by.username), action=entry.action, detail=entry.detail
        )
        for entry in log
        if (entry.at, entry.detail) not in logged
    )
    Erasure.objects.bulk_create(erased, ignore_conflicts=True)
    for person in Person.objects.filter(uuid__in=Erasure.objects.values("person")):
        erase(person, by=None)
    for person in Person.objects.filter(uuid__in=refusals).exclude(consent__in=REFUSALS):
        since = refusals[str(person.uuid)]
        if not since.consents:
            person.record_consent(ConsentState(since.consent), "Decided after the backup.", None, Consent.How.RESTORE)
        elif person.photos.filter(added__lt=since.refused_at).exists():  # They have agreed again, but not to these.
            forget_faces([person.pk])
    Key.objects.filter(digest__in=revoked, revoked=None).update(revoked=timezone.now())
