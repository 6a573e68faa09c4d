"""Upload, preview, confirm."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from faceweb.accounts.access import signed_in, staff
from faceweb.core.errors import RefusedError
from faceweb.core.pages import posted, refusals_shown
from faceweb.core.tables import AmbiguousEncodingError
from faceweb.galleries.access import gallery_for
from faceweb.galleries.models import Gallery
from faceweb.schedule.importing import values
from faceweb.schedule.importing.contents import Contents
from faceweb.schedule.importing.files import read_timetable
from faceweb.schedule.importing.plan import Plan
from faceweb.schedule.models import TimetableDraft

DATE_ORDERS = [
    (values.DAY_FIRST, gettext_lazy("1 February: the day is first")),
    (values.MONTH_FIRST, gettext_lazy("January 2: the month is first")),
]


class UploadForm(forms.Form):
    """The last two fields are shown only once a file has raised the question."""

    file = forms.FileField(
        label=gettext_lazy("Timetable"), widget=forms.FileInput({"accept": ".ics,.ical,.csv,.tsv,.txt,.xlsx"})
    )
    date_order = forms.ChoiceField(choices=DATE_ORDERS, required=False, widget=forms.HiddenInput)
    encoding = forms.CharField(max_length=40, required=False, widget=forms.HiddenInput)

    def ask(self, name: str, label: str, choices: list[tuple[str, Any]], doubt: RefusedError) -> None:
        self[name].label = label
        self.fields[name].widget = forms.Select(choices=[("", gettext("Choose")), *choices])
        self.add_error("file", gettext("%(doubt)s Answer below, and choose the file again.") % {"doubt": doubt})


def upload(request: HttpRequest, slug: str | None = None) -> HttpResponse:
    gallery, user = (gallery_for(request, slug), signed_in(request)) if slug else (None, staff(request))
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        given = form.cleaned_data
        try:
            contents = read_timetable(given["file"], given["encoding"] or None, given["date_order"] or None)
        except values.AmbiguousDateError as doubt:
            form.ask("date_order", gettext("In this file, 01/02 is"), DATE_ORDERS, doubt)
        except AmbiguousEncodingError as doubt:
            form.ask(
                "encoding",
                gettext("Which is spelt right?"),
                [(each.encoding, f"{each.label}: {each.sample}") for each in doubt.readings],
                doubt,
            )
        except RefusedError as refusal:
            # Without the earlier answers, which may be the cause, or may not suit the next file.
            form = UploadForm({}, request.FILES)
            form.add_error("file", forms.ValidationError(str(refusal).splitlines()))
        else:
            TimetableDraft.objects.filter(created__lt=timezone.now() - TimetableDraft.LIFETIME).delete()
            draft = TimetableDraft.objects.create(gallery=gallery, by=user, contents=contents.to_json())
            return redirect("timetable_draft", draft.pk)
    return render(request, "schedule/import.html", {"gallery": gallery, "form": form})


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    user = staff(request)
    draft = TimetableDraft.objects.filter(pk=pk, by=user).first()
    if draft is None:
        messages.info(request, gettext("That timetable has been imported already, or its preview has expired."))
        return redirect("home")
    gallery = gallery_for(request, draft.gallery.slug) if draft.gallery else None
    if "cancel" not in request.POST:
        with refusals_shown(request):
            plan = Plan(Contents.from_json(draft.contents), user, gallery, draft.answers)
            if request.method == "POST":
                return _answer(request, draft, plan)
            return render(request, "schedule/import_preview.html", _context(plan, gallery))
    draft.delete()
    return redirect("import_timetable", gallery.slug) if gallery else redirect("import_timetables")


def _context(plan: Plan, gallery: Gallery | None) -> dict[str, Any]:
    changes = plan.preview()
    return {
        "gallery": gallery,
        "plan": plan,
        "changes": changes,
        "courses": [course for course in plan.courses if course.name and not course.is_certain],
        "not_in_file": sum(len(each.not_in_file) for each in changes),
    }


@transaction.atomic
def _answer(request: HttpRequest, draft: TimetableDraft, plan: Plan) -> HttpResponse:
    """Only what has been previewed is imported, so a changed choice leads to a new preview."""
    shown = {course.field: course.choice for course in plan.courses if not course.is_certain}
    answers = {field: request.POST.get(field, choice)[:20] for field, choice in shown.items()}
    if answers != shown or "update" in request.POST:
        TimetableDraft.objects.filter(pk=draft.pk).update(answers=answers)
        messages.info(request, gettext("The preview now follows your choices. Nothing is imported yet."))
        return redirect("timetable_draft", draft.pk)
    is_first, _ = TimetableDraft.objects.filter(pk=draft.pk).delete()
    if is_first:
        outcome = plan.carry_out(replace="replace" in request.POST)
        messages.success(request, gettext("The timetable is imported. %(outcome)s") % {"outcome": outcome})
    return redirect("timetable", plan.only.slug) if plan.only else redirect("home")
