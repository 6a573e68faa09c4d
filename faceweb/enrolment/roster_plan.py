"""What importing a class list would do. Nothing here changes anything."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from django.db import models
from django.utils.translation import gettext as _
from django.utils.translation import pgettext_lazy

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.core.languages import grouped
from faceweb.core.names import folded, loosely
from faceweb.enrolment.roster_columns import UnclearColumnsError
from faceweb.enrolment.roster_file import Row
from faceweb.enrolment.roster_matching import Entry, Matcher, gather, name_key, name_words
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery, GroupMembership
from faceweb.people.models import Person, PersonQuerySet

MAX_GALLERIES = 1000


class Action(models.TextChoices):
    NEW = "new", pgettext_lazy("what an import does with a row", "New")
    JOINS = "joins", pgettext_lazy("what an import does with a row", "Joins")
    WAITS = "needs approval", pgettext_lazy("what an import does with a row", "Needs approval")
    CHANGES = "changes", pgettext_lazy("what an import does with a row", "Changes")
    UNCHANGED = "unchanged", pgettext_lazy("what an import does with a row", "Unchanged")
    REPEATED = "repeated", pgettext_lazy("what an import does with a row", "Repeated")
    LEFT_OUT = "left out", pgettext_lazy("what an import does with a row", "Left out")


@dataclass(eq=False)
class Course:
    """A gallery that the list is for. It is unsaved if the list would make it."""

    gallery: Gallery
    problem: str = ""
    current: set[int] = field(default_factory=set)
    ever: set[int] = field(default_factory=set)
    groups: dict[str, set[int]] = field(default_factory=dict)  # who is in each, by its folded name
    listed: defaultdict[Entry, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))  # with their groups
    leaving: list[Person] = field(default_factory=list)

    @cached_property
    def listed_groups(self) -> dict[str, str]:
        """Each name as it is first spelt, by its folded form."""
        return {key: name for groups in reversed(self.listed.values()) for key, name in groups.items()}

    @property
    def group_names(self) -> list[str]:
        return sorted(self.listed_groups.values())


@dataclass(frozen=True)
class Step:
    row: Row
    action: Action
    entry: Entry | None = None
    course: Course | None = None
    problem: str = ""
    note: str = ""


@dataclass
class Plan:
    replaces: bool
    steps: list[Step] = field(default_factory=list)
    courses: list[Course] = field(default_factory=list)
    changes: dict[Person, dict[str, str]] = field(default_factory=dict)  # new ids, names and emails
    shared: set[Entry] = field(default_factory=set)  # other staff's people, who join at once
    waiting: set[Entry] = field(default_factory=set)  # other staff's people, who need approval
    notes: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[Step]:
        return [step for step in self.steps if step.problem]


def make_plan(
    gallery: Gallery | None,
    rows: list[Row],
    by: User | None,
    *,
    replaces: bool = False,
    answers: Mapping[int, int] | None = None,
) -> Plan:
    """Without a gallery, each row names its own. `by` is None for a command, which acts as an administrator."""
    plan = Plan(replaces)
    if gallery:
        rows = _for_one_gallery(plan, gallery, rows)
    elif not any(row.course for row in rows):
        raise UnclearColumnsError(_("There is no course column, to say which gallery each person joins."))
    wanted = [row for row in rows if not row.left_out]
    courses = {"": _course(gallery)} if gallery else _courses(wanted, by)
    plan.courses = list(dict.fromkeys(courses.values())) if wanted else []
    entries, clashes = gather(wanted)
    for row in wanted:
        if course := courses.get(row.course):
            entries[row.line].members.append(course.ever)
            course.listed[entries[row.line]] |= {folded(name): name for name in row.groups}
    notes = _identify(plan, list(dict.fromkeys(entries.values())), by, answers or {})
    seen: set[tuple[Entry, Course | None]] = set()
    for row in rows:
        if row.left_out:
            plan.steps.append(Step(row, Action.LEFT_OUT, note=row.left_out))
            continue
        entry, course = entries[row.line], courses.get(row.course)
        problem = row.problem or clashes.get(row.line) or (course.problem if course else _("The course is missing."))
        is_first = entry.line == row.line
        problem = problem or (entry.problem or entry.question if is_first else "")
        action = Action.REPEATED if (entry, course) in seen or not course else _action(plan, entry, course, is_first)
        seen.add((entry, course))
        plan.steps.append(Step(row, action, entry, course, problem, notes.get(entry, "") if is_first else ""))
    for course in plan.courses if replaces else ():
        missing = course.current - {entry.person.pk for entry in course.listed if entry.person}
        course.leaving = list(Person.objects.filter(pk__in=missing))
    return plan


def _for_one_gallery(plan: Plan, gallery: Gallery, rows: list[Row]) -> list[Row]:
    """A course column that never names this gallery may mean something else, such as a degree."""
    own = {loosely(gallery.name), gallery.slug}
    named = {loosely(row.course) for row in rows if row.course}
    if named and not named & own:
        plan.notes.append(
            _("The course column never says “%(gallery)s”, so it is not used. Everyone joins this gallery.")
            % {"gallery": gallery}
        )
    others = named - own if named & own else set()
    if others:
        plan.notes.append(_("The rows of other courses are left out."))

    def why_left_out(row: Row) -> str:
        return _("It is for %(course)s.") % {"course": row.course} if loosely(row.course) in others else row.left_out

    return [replace(row, course="", left_out=why_left_out(row)) for row in rows]


def _courses(rows: list[Row], by: User | None) -> dict[str, Course]:
    """By each spelling that the list has."""
    names = list(dict.fromkeys(row.course for row in rows if row.course))
    if len(names) > MAX_GALLERIES:
        raise RefusedError(
            _("The list has more than %(limit)s courses. Is that the right column?") % {"limit": grouped(MAX_GALLERIES)}
        )
    galleries, theirs = list(Gallery.objects.all()), set(policy.galleries_run_by(by))
    exactly = {each.name: each for each in galleries}
    roughly = {each.slug: each for each in galleries} | {loosely(each.name): each for each in galleries}
    found: dict[str, Course] = {}
    courses = {}
    for name in names:
        gallery = exactly.get(name) or roughly.setdefault(loosely(name), Gallery(name=name))
        if gallery.name not in found and gallery.pk and gallery not in theirs:
            problem = _("“%(name)s” is someone else's gallery. An administrator can add you to its staff.") % {
                "name": name
            }
            found[gallery.name] = Course(Gallery(name=name), problem)
        elif gallery.name not in found:
            found[gallery.name] = _course(gallery)
        courses[name] = found[gallery.name]
    return courses


def _course(gallery: Gallery) -> Course:
    course = Course(
        gallery,
        _("“%(gallery)s” is archived, so it cannot be changed.") % {"gallery": gallery} if gallery.archived else "",
    )
    if gallery.pk:
        course.current = set(gallery.memberships.not_ended(gallery.today()).values_list("person", flat=True))
        course.ever = set(gallery.memberships.values_list("person", flat=True))
        course.groups = {name: set() for name in gallery.groups.values_list("sort_name", flat=True)}
        periods = GroupMembership.objects.filter(group__gallery=gallery).not_ended(gallery.today())
        for name, person in periods.values_list("group__sort_name", "person"):
            course.groups[name].add(person)
    return course


def _identify(plan: Plan, entries: list[Entry], by: User | None, answers: Mapping[int, int]) -> dict[Entry, str]:
    """Decide who each entry is, and what the importer may do to them. Returns remarks for the preview."""
    theirs, editable = _ids_of(policy.people_addable_by(by)), _ids_of(policy.people_wholly_of(by))
    Matcher(entries, theirs, answers).match()
    notes = {}
    for entry in entries:
        if not (person := entry.person):
            continue
        if not _is_confirmed(entry, person, theirs):
            entry.person, entry.problem = None, _id_is_taken(person, may_be_named=person.pk in theirs)
        elif person.pk not in theirs:
            joins_at_once = policy.may_draw_on_site(by) and entry.found_by_id
            (plan.shared if joins_at_once else plan.waiting).add(entry)
        elif (changes := _changes(entry, person)) and person.pk in editable:
            plan.changes[person] = changes
            notes[entry] = _describe(changes, person)
        elif changes:
            notes[entry] = _("Their id, name and email stay as they are. An administrator can change them.")
    return notes


def _id_is_taken(owner: Person, *, may_be_named: bool) -> str:
    if may_be_named:
        return _("Ids are site-wide, and this one is that of %(name)s, in another gallery. Check the id and name.") % {
            "name": owner.name
        }
    return _("Ids are site-wide, and this one is someone else's, in another gallery. Check the id and name.")


def _ids_of(people: PersonQuerySet) -> set[int]:
    return set(people.values_list("pk", flat=True))


def _is_confirmed(entry: Entry, person: Person, theirs: set[int]) -> bool:
    """Anyone can type an id, so for someone from another gallery the name or the email must fit too."""
    if not entry.found_by_id or (person.pk in theirs and entry.is_member(person)):
        return True
    same_email = bool(entry.email) and entry.email.lower() == person.email.lower()
    return same_email or name_words(entry.name) == name_words(person.name)


def _changes(entry: Entry, person: Person) -> dict[str, str]:
    if entry.found_by_id and entry.code != person.code:
        return {}  # The row is older than the merge that retired its id.
    changes = {}
    lost_zeros = not person.has_generated_code and person.code.lstrip("0") == entry.code
    if entry.code and not entry.found_by_id and not lost_zeros:
        changes["code"] = entry.code
    only_reordered = "," in entry.name and "," not in person.name and name_key(entry.name) == name_key(person.name)
    if entry.name != person.name and not only_reordered:
        changes["name"] = entry.name
    if entry.email not in ("", person.email):
        changes["email"] = entry.email
    return changes


def _describe(changes: dict[str, str], person: Person) -> str:
    words = {
        "code": _("Gets this id."),
        "name": _("Was %(name)s.") % {"name": person.name},
        "email": _("Gets this email address."),
    }
    return " ".join(words[name] for name in changes)


def _action(plan: Plan, entry: Entry, course: Course, is_first: bool) -> Action:
    if not (person := entry.person):
        return Action.NEW if is_first else Action.JOINS
    if entry in plan.waiting:
        return Action.WAITS
    if person.pk not in course.current:
        return Action.JOINS
    now = {name for name, people in course.groups.items() if person.pk in people}
    wanted = set(course.listed[entry])
    regrouped = wanted - now or (plan.replaces and (now - wanted) & course.listed_groups.keys())
    return Action.CHANGES if regrouped or (is_first and person in plan.changes) else Action.UNCHANGED
