"""The preview of a ZIP of photos."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from faceweb.accounts.access import signed_in
from faceweb.core.pages import page_of, posted
from faceweb.enrolment import archive, archive_import
from faceweb.enrolment.forms import ConsentForm
from faceweb.enrolment.members import Directory
from faceweb.enrolment.models import Draft
from faceweb.galleries.access import gallery_for
from recognition.portraits import thumbnail


def preview(request: HttpRequest, draft: Draft) -> HttpResponse:
    gallery, form = draft.gallery, ConsentForm(posted(request))
    done, total = draft.photos.filter(ready=True).count(), draft.photos.count()
    if done < total:
        return render(request, "enrolment/zip_preview.html", {"gallery": gallery, "done": done, "total": total})
    if form.is_valid():
        added = archive_import.import_draft(draft, form.cleaned_data["wording"], signed_in(request))
        archive.discard(draft)
        messages.success(request, f"{added} photo{pluralize(added)} added.")
        return redirect(gallery)
    groups = sorted(
        archive_import.groups(draft, Directory(gallery)), key=lambda group: not (group.problem or group.skipped)
    )
    usable = sum(len(group.usable) for group in groups if not group.problem)
    context = {"gallery": gallery, "draft": draft, "form": form, "usable": usable, "skipped": total - usable}
    return render(request, "enrolment/zip_preview.html", context | {"page": page_of(request, groups)})


def draft_photo(request: HttpRequest, slug: str, pk: int, photo: int) -> HttpResponse:
    photos = get_object_or_404(gallery_for(request, slug).drafts, pk=pk).photos
    portrait = get_object_or_404(photos, pk=photo, ready=True, problem="").portrait
    return HttpResponse(thumbnail(portrait.picture, portrait.box), "image/jpeg")
