"""Upload, preview, confirm."""

import contextlib

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from faceweb.accounts.access import signed_in, staff
from faceweb.core.errors import RefusedError
from faceweb.core.pages import posted
from faceweb.enrolment import archive, roster_drafts
from faceweb.enrolment.forms import ListUploadForm, UploadForm
from faceweb.enrolment.models import Draft, SharingRequest
from faceweb.enrolment.views import roster_preview, zip_preview
from faceweb.galleries.access import gallery_for


def upload(request: HttpRequest, slug: str) -> HttpResponse:
    gallery, user = gallery_for(request, slug), signed_in(request)
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            if file.name.lower().endswith(".zip"):
                return redirect(archive.unpack(gallery, file, user))
            return redirect(roster_drafts.create(gallery, file, user))
        except RefusedError as refusal:
            form.add_error("file", str(refusal))
    waiting = SharingRequest.objects.waiting().filter(gallery=gallery).count_people()
    return render(request, "enrolment/import.html", {"gallery": gallery, "form": form, "waiting": waiting})


def upload_for_site(request: HttpRequest) -> HttpResponse:
    user, form = staff(request), ListUploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["file"]
        try:
            if file.name.lower().endswith(".zip"):
                raise RefusedError(_("Photos are imported in a gallery, on its own Import page."))
            return redirect(roster_drafts.create(None, file, user))
        except RefusedError as refusal:
            form.add_error("file", str(refusal))
    waiting = SharingRequest.objects.waiting().filter(by=user).count_people()
    return render(request, "enrolment/import.html", {"form": form, "waiting": waiting})


def draft(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    drafts = gallery_for(request, slug).drafts.filter(pk=pk)
    return _preview(request, drafts, gone=redirect("members", slug), cancelled=redirect("import", slug))


def draft_for_site(request: HttpRequest, pk: int) -> HttpResponse:
    drafts = Draft.objects.filter(gallery=None, by=staff(request), pk=pk)
    return _preview(request, drafts, gone=redirect("home"), cancelled=redirect("import_for_site"))


def _preview(
    request: HttpRequest, drafts: QuerySet[Draft], gone: HttpResponse, cancelled: HttpResponse
) -> HttpResponse:
    try:
        # Confirming locks the draft, so that a double click imports it once.
        with transaction.atomic() if request.method == "POST" else contextlib.nullcontext():
            found = (drafts.select_for_update() if request.method == "POST" else drafts).first()
            if found is None:
                if request.method == "POST":
                    messages.warning(
                        request, _("That preview is no longer there. It was imported, cancelled or left for too long.")
                    )
                return gone
            if "cancel" in request.POST:
                archive.discard(found)
                return cancelled
            return roster_preview.preview(request, found) if found.is_roster else zip_preview.preview(request, found)
    except RefusedError as refusal:
        messages.error(request, str(refusal))
        return redirect(request.path)
