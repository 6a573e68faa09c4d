"""Importing and exporting a gallery's people."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.core.names import loosely
from faceweb.enrolment.roster_file import Row
from faceweb.galleries import memberships, policy
from faceweb.galleries.models import Gallery, Membership
from faceweb.people.models import Person, generated_code
from faceweb.people.signals import Change, announce

PROBLEMS_SHOWN = 20
# Signs that no name has, but that another alphabet gives when it is read as Western.
GARBLED = re.compile(r"[\xa1-\xa9\xab-\xb3\xb5\xb6\xb8\xb9\xbb-\xbf\u0192\u02c6\u02dc\u2020\u2021\u2030\u2122\ufffd]")


@dataclass(frozen=True)
class Step:
    row: Row
    person: Person | None = None
    action: str = ""  # new, joins, changes, unchanged or repeated
    problem: str = ""


def plan(gallery: Gallery, rows: list[Row], by: User | None) -> list[Step]:
    """What importing would do, row by row. `by` is None for a command, which acts as an administrator."""
    by_code = Person.objects.in_bulk([row.code for row in rows if row.code], field_name="code")
    theirs = set(policy.people_addable_by(by).values_list("pk", flat=True))
    members = {person.pk: person for person in gallery.past_and_present()}
    current = set(gallery.roster().values_list("pk", flat=True))
    by_name, by_digits = defaultdict(list), {}
    for member in members.values():
        by_name[loosely(member.name)].append(member)
        by_digits[member.code.lstrip("0")] = member
    steps: list[Step] = []
    earlier: dict[object, Row] = {}
    for row in rows:
        namesakes = [
            p for p in by_name[loosely(row.name)] if not row.code and row.email in (p.email, p.email or row.email, "")
        ]
        person = by_code.get(row.code) or next(iter(namesakes), None)
        first = earlier.setdefault(person or row.code or (loosely(row.name), row.email), row)
        problem = row.problem or _fault(row)
        if first is not row and (not row.code or (first.name, first.email) != (row.name, row.email)):
            problem = f"Line {first.line} has the same id." if row.code else f"Line {first.line} is the same. Give ids."
        elif len(namesakes) > 1:
            problem = "Several members have this name. Give the id."
        elif person and person.pk not in theirs:
            person, problem = None, "This id belongs to someone in another gallery. An administrator can add them."
        elif person and person.pk not in members and loosely(person.name) != loosely(row.name):
            problem = f"Ids are site-wide, and this one is that of {person.name}, in another gallery. Use another."
        elif not person and (twin := by_digits.get(row.code.lstrip("0"))) and loosely(twin.name) == loosely(row.name):
            problem = f"A member of this name has the id {twin.code}. Did a spreadsheet drop the leading zeros?"
        steps.append(Step(row, person, "repeated" if first is not row else _action(row, person, current), problem))
    return steps


def _fault(row: Row) -> str:
    if not row.name:
        return "The name is missing."
    if len(row.name) > 200 or len(row.code) > 64 or len(row.email) > 254:
        return "A name may have 200 characters, an id 64 and an email address 254."
    if GARBLED.search(row.name):
        return f"“{row.name}” looks garbled by the file's encoding. Save it as “CSV UTF-8” or XLSX."
    if re.fullmatch(r"\d[.,]\d+E\+\d+", row.code, re.IGNORECASE):
        return f"A spreadsheet has shortened the id to {row.code}. Format that column as text and save again."
    try:
        if row.email:
            validate_email(row.email)
    except ValidationError:
        return f"“{row.email}” is not an email address."
    return ""


def _action(row: Row, person: Person | None, current: set[int]) -> str:
    if person is None:
        return "new"
    if person.pk not in current:
        return "joins"
    return "unchanged" if (person.name, person.email) == (row.name, row.email or person.email) else "changes"


@transaction.atomic
def import_rows(gallery: Gallery, rows: list[Row], by: User | None) -> list[Step]:
    """All of the rows or, if any has a problem, none. Consent is never touched."""
    steps = plan(gallery, rows, by)
    if problems := [f"Line {step.row.line}: {step.problem}" for step in steps if step.problem]:
        more = [f"… and {len(problems) - PROBLEMS_SHOWN} more."] if len(problems) > PROBLEMS_SHOWN else []
        raise RefusedError("\n".join(["Nothing was imported.", *problems[:PROBLEMS_SHOWN], *more]))
    new = [step.row for step in steps if step.action == "new"]
    created = Person.objects.bulk_create(
        Person(code=r.code or generated_code(), name=r.name, email=r.email) for r in new
    )
    Membership.objects.bulk_create(Membership(gallery=gallery, person=each, since=gallery.today()) for each in created)
    changed = {step.person: step.row for step in steps if step.person and step.action in ("joins", "changes")}
    for person, row in changed.items():
        if (person.name, person.email) != (row.name, row.email or person.email):
            person.name, person.email = row.name, row.email or person.email
            person.save()
    announce([person.pk for person in changed], Change.DETAILS)
    # This also announces the new people.
    memberships.join(gallery, [step.person.pk for step in steps if step.person and step.action == "joins"], by)
    return steps


def summary(steps: list[Step]) -> str:
    def count(*actions: str) -> int:
        return sum(step.action in actions for step in steps)

    return f"{count('new', 'joins')} added, {count('changes')} updated, {count('unchanged')} unchanged."


def export_rows(gallery: Gallery, by: User | None) -> Iterator[tuple[str, str, str]]:
    audit(by, AuditEntry.Action.EXPORT, f"The roster of gallery {gallery.pk} was exported.")
    yield "id", "name", "email"
    # Sorted here, because databases disagree on the order of text.
    yield from sorted(gallery.roster().values_list("code", "name", "email"))
