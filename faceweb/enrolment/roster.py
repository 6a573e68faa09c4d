"""Importing and exporting class lists."""

from collections import Counter
from collections.abc import Iterator

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.enrolment import roster_groups, sharing
from faceweb.enrolment.roster_file import Row
from faceweb.enrolment.roster_plan import Action, Course, Plan, Step, make_plan
from faceweb.galleries import memberships
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person, generated_code

MAX_PROBLEMS_SHOWN = 20


@transaction.atomic
def import_rows(gallery: Gallery | None, rows: list[Row], by: User | None, *, replaces: bool = False) -> Plan:
    plan = make_plan(gallery, rows, by, replaces=replaces)
    carry_out(plan, by)
    return plan


def check(plan: Plan) -> None:
    if problems := plan.problems:
        lines = [_("Nothing was imported."), *map(_explain, problems[:MAX_PROBLEMS_SHOWN])]
        if (more := len(problems) - MAX_PROBLEMS_SHOWN) > 0:
            lines.append(ngettext("… and %(count)d more.", "… and %(count)d more.", more) % {"count": more})
        raise RefusedError("\n".join(lines))
    if not plan.courses:
        raise RefusedError(_("Every row is left out, so there is nothing to import."))


def _explain(step: Step) -> str:
    text = _("Line %(line)s: %(problem)s") % {"line": step.row.line, "problem": step.problem}
    advice = _("Give their id, or answer in the preview on the site.")
    return f"{text} {advice}" if step.entry and step.entry.question else text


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
        _remove_unlisted_from_groups(course, by)
        gallery.sharing_requests.exclude(person__in=waiting).delete()
    gallery.sharing_requests.filter(person__in=joining).delete()
    if by:
        sharing.ask(gallery, {person: groups[person] for person in waiting}, by)


def _remove_unlisted_from_groups(course: Course, by: User | None) -> None:
    """Only the groups that the list names, so that a list of labs leaves the tutorials alone."""
    for group in course.gallery.groups.filter(sort_name__in=course.listed_groups):
        listed = {
            entry.person.pk for entry, names in course.listed.items() if entry.person and group.sort_name in names
        }
        if course.groups.get(group.sort_name, set()) - listed:
            memberships.set_group_members(group, listed, course.gallery.today(), by)


def summary(plan: Plan) -> str:
    """Someone who joins two galleries counts twice. A request for approval is for a person, so they count once."""
    counts = Counter(step.action for step in plan.steps if not step.problem)
    added, updated, unchanged = (
        counts[Action.NEW] + counts[Action.JOINS],
        counts[Action.CHANGES],
        counts[Action.UNCHANGED],
    )
    parts = [
        ngettext("%(count)d added", "%(count)d added", added) % {"count": added},
        ngettext("%(count)d updated", "%(count)d updated", updated) % {"count": updated},
        ngettext("%(count)d unchanged", "%(count)d unchanged", unchanged) % {"count": unchanged},
    ]
    if count := sum(len(course.leaving) for course in plan.courses):
        parts.append(ngettext("%(count)d removed", "%(count)d removed", count) % {"count": count})
    if count := counts[Action.LEFT_OUT]:
        parts.append(ngettext("%(count)d left out", "%(count)d left out", count) % {"count": count})
    if count := len(plan.waiting):
        text = ngettext("%(count)d for an administrator to approve", "%(count)d for an administrator to approve", count)
        parts.append(text % {"count": count})
    if (count := len(plan.courses)) > 1:
        # Translators: `totals` is a list such as "3 added, 1 updated, 0 unchanged".
        text = ngettext("%(totals)s, in %(count)d gallery.", "%(totals)s, in %(count)d galleries.", count)
        return text % {"totals": ", ".join(parts), "count": count}
    return f"{', '.join(parts)}."


def export_rows(gallery: Gallery, by: User | None) -> Iterator[tuple[str, str, str]]:
    audit(by, AuditEntry.Action.EXPORT, f"The roster of gallery {gallery.pk} was exported.")
    yield "id", "name", "email"
    # Sorted here, because databases disagree on the order of text.
    yield from sorted(gallery.roster().values_list("code", "name", "email"))
