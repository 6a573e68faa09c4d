"""Upload, preview, confirm."""

import contextlib
from dataclasses import astuple

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from faceweb.accounts.access import signed_in
from faceweb.core.errors import RefusedError
from faceweb.core.pages import page_of, posted
from faceweb.enrolment import archive, roster
from faceweb.enrolment.forms import UploadForm
from faceweb.enrolment.models import Draft
from faceweb.enrolment.roster_file import Row, read_roster
from faceweb.enrolment.views import zip_preview
from faceweb.galleries.access import gallery_for


def upload(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            if file.name.lower().endswith(".zip"):
                return redirect(archive.unpack(gallery, file, user))
            return redirect(gallery.drafts.create(by=user, is_roster=True, rows=list(map(astuple, read_roster(file)))))
        except RefusedError as refusal:
            form.add_error("file", str(refusal))
    return render(request, "enrolment/import.html", {"gallery": gallery, "form": form})


def draft(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    drafts = gallery_for(request, slug).drafts
    try:
        # Confirming locks the draft, so that a double click imports it once.
        with transaction.atomic() if request.method == "POST" else contextlib.nullcontext():
            found = (drafts.select_for_update() if request.method == "POST" else drafts).filter(pk=pk).first()
            if found is None:
                return redirect("members", slug)
            if "cancel" in request.POST:
                archive.discard(found)
                return redirect("import", slug)
            return _roster(request, found) if found.is_roster else zip_preview.preview(request, found)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect("draft", slug, pk)


def _roster(request: HttpRequest, draft: Draft) -> HttpResponse:
    gallery, rows = draft.gallery, [Row(*row) for row in draft.rows]
    if request.method == "POST":
        messages.success(request, roster.summary(roster.import_rows(gallery, rows, signed_in(request))))
        archive.discard(draft)
        return redirect("members", gallery.slug)
    steps = roster.plan(gallery, rows, signed_in(request))
    problems = [step for step in steps if step.problem]
    context = {"gallery": gallery, "problems": problems, "summary": roster.summary(steps)}
    return render(
        request, "enrolment/roster_preview.html", context | {"page": page_of(request, problems or steps, 100)}
    )
