"""Importing and exporting class lists."""

from collections import Counter
from collections.abc import Iterator

from django.db import transaction

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.core.pages import counted
from faceweb.enrolment import roster_groups, sharing
from faceweb.enrolment.roster_file import Row
from faceweb.enrolment.roster_plan import Action, Course, Plan, make_plan
from faceweb.galleries import memberships
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, generated_code

PROBLEMS_SHOWN = 20


@transaction.atomic
def import_rows(gallery: Gallery | None, rows: list[Row], by: User | None, *, replaces: bool = False) -> Plan:
    plan = make_plan(gallery, rows, by, replaces=replaces)
    carry_out(plan, by)
    return plan


def check(plan: Plan) -> None:
    problems = [
        f"Line {step.row.line}: {step.problem}"
        + (" Give their id, or answer in the preview on the site." if step.entry and step.entry.question else "")
        for step in plan.problems
    ]
    if problems:
        more = [f"… and {len(problems) - PROBLEMS_SHOWN} more."] if len(problems) > PROBLEMS_SHOWN else []
        raise RefusedError("\n".join(["Nothing was imported.", *problems[:PROBLEMS_SHOWN], *more]))
    if not plan.courses:
        raise RefusedError("Every row is left out, so there is nothing to import.")


@transaction.atomic
def carry_out(plan: Plan, by: User | None) -> None:
    """All of the rows or, if any has a problem, none. Consent is never touched."""
    check(plan)
    new = [step.entry for step in plan.steps if step.entry and step.action == Action.NEW]
    for entry in new:
        entry.person = Person(code=entry.code or generated_code(), name=entry.name, email=entry.email)
    created = set(Person.objects.bulk_create(entry.person for entry in new if entry.person))
    for person, changes in plan.changes.items():
        for field, value in changes.items():
            setattr(person, field, value)
        person.save_details()
    for course in plan.courses:
        _fill(course, plan, created, by)
    # Last, since whoever leaves one of these galleries may be joining another.
    for course in plan.courses:
        if course.leaving:
            memberships.leave(course.gallery, [person.pk for person in course.leaving], by)


def _fill(course: Course, plan: Plan, created: set[Person], by: User | None) -> None:
    gallery = course.gallery
    if gallery.pk is None:
        save_gallery(gallery, by)
        if by:
            gallery.staff.add(by)
    people = {entry: entry.person for entry in course.listed if entry.person}
    groups = {person: list(course.listed[entry].values()) for entry, person in people.items()}
    waiting = {person for entry, person in people.items() if entry in plan.waiting}
    shared = {person for entry, person in people.items() if entry in plan.shared}
    joining = {person for person in people.values() if person.pk not in course.current} - waiting
    if own := joining - shared - created:
        memberships.join(gallery, [person.pk for person in own], by)
    if new := joining & created:
        memberships.join(gallery, [person.pk for person in new], None)  # They are nobody's yet.
    sharing.share(gallery, shared, by)
    admitted = {person: names for person, names in groups.items() if person not in waiting}
    roster_groups.add(gallery, admitted, by)
    if plan.replaces:
        _thin_groups(course, by)
        gallery.sharing_requests.exclude(person__in=waiting).delete()
    gallery.sharing_requests.filter(person__in=joining).delete()
    if by:
        sharing.ask(gallery, {person: groups[person] for person in waiting}, by)


def _thin_groups(course: Course, by: User | None) -> None:
    """Only the groups that the list names, so that a list of labs leaves the tutorials alone."""
    for group in course.gallery.groups.filter(sort_name__in=course.listed_groups):
        listed = {
            entry.person.pk for entry, names in course.listed.items() if entry.person and group.sort_name in names
        }
        if course.groups.get(group.sort_name, set()) - listed:
            memberships.set_group_members(group, listed, course.gallery.today(), by)


def summary(plan: Plan) -> str:
    """Someone who is listed for two courses counts twice."""
    counts = Counter(step.action for step in plan.steps if not step.problem)
    parts = [
        f"{counts[Action.NEW] + counts[Action.JOINS]} added",
        f"{counts[Action.CHANGES]} updated",
        f"{counts[Action.UNCHANGED]} unchanged",
    ]
    rarer = {
        "removed": sum(len(course.leaving) for course in plan.courses),
        "left out": counts[Action.LEFT_OUT],
        "for an administrator to approve": counts[Action.WAITS],
    }
    parts += [f"{count} {words}" for words, count in rarer.items() if count]
    where = f", in {counted(len(plan.courses), 'gallery', 'galleries')}" if len(plan.courses) > 1 else ""
    return f"{', '.join(parts)}{where}."


def export_rows(gallery: Gallery, by: User | None) -> Iterator[tuple[str, str, str]]:
    audit(by, AuditEntry.Action.EXPORT, f"The roster of gallery {gallery.pk} was exported.")
    yield "id", "name", "email"
    # Sorted here, because databases disagree on the order of text.
    yield from sorted(gallery.roster().values_list("code", "name", "email"))
