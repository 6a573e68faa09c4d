"""The preview of a class list, in which the user settles whatever is unclear."""

import hashlib

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in
from faceweb.core.errors import RefusedError
from faceweb.core.pages import numbers, page_of
from faceweb.enrolment import archive, roster
from faceweb.enrolment.forms import ColumnsForm
from faceweb.enrolment.models import Draft
from faceweb.enrolment.roster_columns import UnclearColumnsError
from faceweb.enrolment.roster_drafts import RosterDraft
from faceweb.enrolment.roster_plan import Action, Plan, Step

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
        context["obstacle"] = f"{error} Say below what the columns are."
    except RefusedError as error:
        context["obstacle"] = str(error)
    else:
        page = page_of(request, sorted(plan.steps, key=_urgency), ROWS_ON_A_PAGE)
        context |= {"plan": plan, "summary": roster.summary(plan), "page": page, "leaving": _leaving(plan)}
    return render(request, "enrolment/roster_preview.html", context)


def _urgency(step: Step) -> tuple[bool, ...]:
    """Rows that need a look come first."""
    return not step.problem, not (step.entry and step.entry.candidates), step.action != Action.LEFT_OUT


def _leaving(plan: Plan) -> str:
    """A digest of whom the import would remove, which must be whom the preview showed."""
    leaving = [(course.gallery.pk, person.pk) for course in plan.courses for person in course.leaving]
    return hashlib.sha256(repr(leaving).encode()).hexdigest() if leaving else ""


def _submit(request: HttpRequest, draft: Draft) -> HttpResponse:
    user, again = signed_in(request), redirect(draft)
    reads_otherwise = _save_answers(request.POST, RosterDraft(draft))
    if "page" in request.POST:
        return redirect(f"{draft.get_absolute_url()}?page={max(numbers([request.POST['page']]), default=1)}")
    if "update" in request.POST:
        return again
    waiting = RosterDraft(draft)
    try:
        plan = waiting.plan(user)
        if reads_otherwise or _leaving(plan) != request.POST.get("leaving", ""):
            messages.warning(request, "Nothing is imported yet. The preview has changed, so check it again.")
            return again
        if plan.problems:
            raise RefusedError("Nothing was imported. Settle the rows at the top first.")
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
    reads_otherwise = False
    if posted.get("encoding") in answers.get("encodings", []):
        reads_otherwise = posted["encoding"] != waiting.encoding
        answers["encoding"] = posted["encoding"]
    form = ColumnsForm(table, before, posted)
    if "header" in posted and form.is_valid():
        header, columns = form.chosen()
        if (header, columns) != (before.header, before.columns):
            reads_otherwise, answers["people"] = True, {}
        answers |= {"header": header, "columns": columns}
    if lines := posted.getlist("line"):  # those of the page that was shown
        answers["replaces"] = "replaces" in posted
    for line in numbers(lines):
        is_ticked, was_ticked = f"leave-out-{line}" in posted, f"was-left-out-{line}" in posted
        if is_ticked != was_ticked:
            answers.setdefault("left_out", {})[str(line)] = is_ticked
        for person in numbers([posted.get(f"person-{line}", "")]) if not reads_otherwise else ():
            answers.setdefault("people", {})[str(line)] = person
    waiting.draft.save(update_fields=["answers"])
    return reads_otherwise
