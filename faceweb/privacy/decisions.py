"""What a restore must not undo. It is read as plain rows, since a damaged database may give only some of them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Model
from django.utils import timezone

from faceweb.accounts.models import AuditEntry, User
from faceweb.attendance.models import Badge
from faceweb.devices.models import Key
from faceweb.enrolment.models import SuppressedHash
from faceweb.people.models import REFUSALS, Consent, ConsentState, LearningConsent, Person, forget_faces
from faceweb.privacy.erasure import erase
from faceweb.privacy.models import Erasure, ErasureRequest
from faceweb.runtime import mail
from faceweb.staff.models import StaffInvitation

Row = dict[str, Any]
Rows = dict[type[Model], list[Row]]


@dataclass(frozen=True)
class Table:
    model: type[Model]
    fields: tuple[str, ...]
    if_lost: str  # what the administrator is told when some of its rows cannot be read


ERASURES_LOST = "Erasures: someone who was erased may be back. Erase them again."
REFUSALS_LOST = "Refusals of consent: someone who declined or withdrew may be recognised again. Record that again."
AUDIT_LOST = "The audit log: entries, or who made them, may be missing."
TABLES = (
    Table(Erasure, ("person", "at"), ERASURES_LOST),
    Table(
        SuppressedHash,
        ("person", "key", "digest", "at"),
        "Hashes of erased people: an import of old photos may enrol one of them again.",
    ),
    Table(Person, ("id", "uuid", "merged", "consent"), REFUSALS_LOST),
    Table(Consent, ("person_id", "state", "at"), REFUSALS_LOST),
    Table(
        LearningConsent,
        ("person_id", "allowed", "at"),
        "Consent to learning: someone who took it back may have learnt photos again. Stop it again on their page.",
    ),
    Table(Key, ("digest", "revoked"), "Revoked keys: a key or kiosk may work again. Check each gallery's devices."),
    Table(
        ErasureRequest,
        ("person_id", "asked", "state", "closed", "closed_by_id", "reason"),
        "Erasure requests: one may be missing, or be waiting again.",
    ),
    Table(Badge, ("person_id", "pin_digest"), "Replaced PINs and badges: an earlier one may work again."),
    Table(AuditEntry, ("at", "by_id", "action", "detail"), AUDIT_LOST),
    Table(User, ("id", "username"), AUDIT_LOST),
)


def read_decisions() -> Rows:
    return {table.model: list(table.model._base_manager.values(*table.fields)) for table in TABLES}


def redo_decisions(before: Rows) -> None:
    """Call it in the transaction that has replaced the data from which `before` was read."""
    by_name = User.objects.in_bulk(field_name="username")
    accounts = {row["id"]: by_name.get(row["username"]) for row in before[User]}
    _redo_audit_log(before[AuditEntry], accounts.get)
    _redo_erasures(before)
    people = _restored_people(before)
    _redo_refusals(before, people)
    _redo_stopped_learning(before[LearningConsent], people)
    _redo_requests(before[ErasureRequest], people, accounts.get)
    revoked = [row["digest"] for row in before[Key] if row["revoked"]]
    Key.objects.filter(digest__in=revoked, revoked=None).update(revoked=timezone.now())
    _redo_replaced_badges(before[Badge], people)
    StaffInvitation.objects.update(expires=timezone.now())  # It may have been used or revoked since.
    mail.abandon_queued("It was waiting when the backup was made, and may have gone since.")


def ids_brought_back(before: Rows) -> list[str]:
    """The people whom the restored site has and the replaced one had not."""
    known = {uuid for row in before[Person] for uuid in (str(row["uuid"]), *row["merged"])}
    return sorted(code for uuid, code in Person.objects.values_list("uuid", "code") if str(uuid) not in known)


def _redo_audit_log(log: list[Row], account: Callable[[int], User | None]) -> None:
    logged = set(AuditEntry.objects.values_list("at", "detail"))
    AuditEntry.objects.bulk_create(
        AuditEntry(at=row["at"], by=account(row["by_id"]), action=row["action"], detail=row["detail"])
        for row in log
        if (row["at"], row["detail"]) not in logged
    )


def _redo_erasures(before: Rows) -> None:
    Erasure.objects.bulk_create((Erasure(**row) for row in before[Erasure]), ignore_conflicts=True)
    SuppressedHash.objects.bulk_create((SuppressedHash(**row) for row in before[SuppressedHash]), ignore_conflicts=True)
    for person in Person.objects.filter(uuid__in=Erasure.objects.values("person")):
        erase(person, by=None)


def _restored_people(before: Rows) -> dict[int, list[Person]]:
    """Who each former row number is now. Doubles that were merged since the backup are two people again."""
    by_uuid = {str(person.uuid): person for person in Person.objects.all()}
    people = {
        row["id"]: [by_uuid[uuid] for uuid in (str(row["uuid"]), *row["merged"]) if uuid in by_uuid]
        for row in before[Person]
    }
    # Where a person's own row was lost, the same number with a consent record of the same instant is still them.
    orphans = [row for row in before[Consent] if row["person_id"] not in people]
    for row in orphans:
        if record := Consent.objects.filter(person=row["person_id"], at=row["at"]).first():
            people[row["person_id"]] = [record.person]
    return people


def _redo_refusals(before: Rows, people: dict[int, list[Person]]) -> None:
    states: dict[int, str] = {}
    refused_at: dict[int, datetime] = {}
    for row in sorted(before[Consent], key=lambda row: row["at"]):
        states[row["person_id"]] = row["state"]
        if row["state"] in REFUSALS:
            refused_at[row["person_id"]] = row["at"]
    states |= {row["id"]: row["consent"] for row in before[Person]}
    for number, state in states.items():
        for person in people.get(number, []):
            if person.consent in REFUSALS:
                continue
            if state in REFUSALS:
                person.record_consent(ConsentState(state), "Decided after the backup.", None, Consent.How.RESTORE)
            elif number in refused_at and person.photos.filter(added__lt=refused_at[number]).exists():
                forget_faces([person.pk])  # They have agreed again, but not to these.


def _redo_stopped_learning(answers: list[Row], people: dict[int, list[Person]]) -> None:
    for row in (row for row in answers if not row["allowed"]):
        for person in people.get(row["person_id"], []):
            if not person.learning_consents.filter(at__gt=row["at"]).exists():
                person.record_learning(False, "Decided after the backup.", None, Consent.How.RESTORE)


def _redo_replaced_badges(badges: list[Row], people: dict[int, list[Person]]) -> None:
    """One that was lost, and replaced since the backup, must not work again."""
    for row in badges:
        Badge.objects.filter(person__in=people.get(row["person_id"], [])).exclude(pin_digest=row["pin_digest"]).delete()


def _redo_requests(requests: list[Row], people: dict[int, list[Person]], account: Callable[[int], User | None]) -> None:
    """A request that either side has closed stays closed, and one that the backup lacks is added."""
    for row in sorted(requests, key=lambda row: row["asked"]):
        outcome = {field: row[field] for field in ("state", "closed", "reason")}
        outcome["closed_by"] = account(row["closed_by_id"])
        for person in people.get(row["person_id"], []):
            theirs = person.erasure_requests
            if theirs.filter(asked=row["asked"]).exists():
                theirs.waiting().filter(asked=row["asked"]).update(**outcome)
            elif row["state"] != ErasureRequest.State.WAITING or not theirs.waiting().exists():
                theirs.create(asked=row["asked"], **outcome)
