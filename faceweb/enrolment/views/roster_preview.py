"""The preview of a class list, in which the user decides whatever is unclear."""

import hashlib

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from faceweb.accounts.access import signed_in
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers, page_of
from faceweb.enrolment import archive, roster
from faceweb.enrolment.forms import ColumnsForm
from faceweb.enrolment.models import Draft
from faceweb.enrolment.roster_columns import UnclearColumnsError
from faceweb.enrolment.roster_drafts import RosterDraft
from faceweb.enrolment.roster_plan import Action, Course, Plan, Step
from faceweb.people import namesakes

ROWS_ON_A_PAGE = 100


def preview(request: HttpRequest, draft: Draft) -> HttpResponse:
    if request.method == "POST":
        return _submit(request, draft)
    waiting = RosterDraft(draft)
    table = waiting.table()
    context: dict[str, object] = {
        "gallery": waiting.gallery,
        "draft": waiting,
        "readings": waiting.readings(),
        "columns": None if waiting.needs_encoding else ColumnsForm(table, waiting.layout(table)),
    }
    try:
        plan = waiting.plan(signed_in(request))
    except UnclearColumnsError as error:
        context["problem"] = " ".join([str(error), _("Say below what the columns are.")])
    except RefusedError as error:
        context["problem"] = str(error)
    else:
        page = page_of(request, sorted(plan.steps, key=_urgency), ROWS_ON_A_PAGE)
        context |= {"plan": plan, "summary": roster.summary(plan), "page": page, "leaving": _leaving(plan)}
        context["leavers"] = [(course.gallery, _leavers(course)) for course in plan.courses if course.leaving]
    return render(request, "enrolment/roster_preview.html", context)


def _urgency(step: Step) -> tuple[bool, ...]:
    """Rows that need a look come first."""
    return not step.problem, not (step.entry and step.entry.candidates), step.action != Action.LEFT_OUT


def _leavers(course: Course) -> list[str]:
    """Someone who leaves may have a namesake who stays."""
    labels = namesakes.labels(course.gallery.roster(), with_emails=True)
    return [labels.get(person.pk, person.name) for person in course.leaving]


def _leaving(plan: Plan) -> str:
    """A digest of whom the import would remove, which must be whom the preview showed."""
    leaving = [(course.gallery.pk, person.pk) for course in plan.courses for person in course.leaving]
    return hashlib.sha256(repr(leaving).encode()).hexdigest() if leaving else ""


def _submit(request: HttpRequest, draft: Draft) -> HttpResponse:
    user, again = signed_in(request), redirect(draft)
    is_read_differently = _save_answers(request.POST, RosterDraft(draft))
    if "page" in request.POST:
        return redirect(f"{draft.get_absolute_url()}?page={max(numbers([request.POST['page']]), default=1)}")
    if "update" in request.POST:
        return again
    waiting = RosterDraft(draft)
    try:
        plan = waiting.plan(user)
        if is_read_differently or _leaving(plan) != request.POST.get("leaving", ""):
            messages.warning(request, _("Nothing is imported yet. The preview has changed, so check it again."))
            return again
        if plan.problems:
            raise RefusedError(_("Nothing was imported. Fix the rows at the top first."))
        roster.carry_out(plan, user)
    except RefusedError as refusal:  # caught here, so that the answers stay
        messages.error(request, str(refusal))
        return again
    messages.success(request, roster.summary(plan))
    archive.discard(draft)
    return redirect("members", waiting.gallery.slug) if waiting.gallery else redirect("home")


def _save_answers(posted: QueryDict, waiting: RosterDraft) -> bool:
    """Returns whether the file is now read in another way than the preview showed."""
    answers, table = waiting.answers, waiting.table()
    before = waiting.layout(table)
    is_read_differently = False
    if posted.get("encoding") in answers.get("encodings", []):
        is_read_differently = posted["encoding"] != waiting.encoding
        answers["encoding"] = posted["encoding"]
    form = ColumnsForm(table, before, posted)
    if "header" in posted and form.is_valid():
        header, columns = form.chosen()
        if (header, columns) != (before.header, before.columns):
            is_read_differently, answers["people"] = True, {}
        answers |= {"header": header, "columns": columns}
    if lines := posted.getlist("line"):  # those of the page that was shown
        answers["replaces"] = "replaces" in posted
    for line in numbers(lines):
        is_ticked, was_ticked = f"leave-out-{line}" in posted, f"was-left-out-{line}" in posted
        if is_ticked != was_ticked:
            answers.setdefault("left_out", {})[str(line)] = is_ticked
        for person in numbers([posted.get(f"person-{line}", "")]) if not is_read_differently else ():
            answers.setdefault("people", {})[str(line)] = person
    waiting.draft.save(update_fields=["answers"])
    return is_read_differently
