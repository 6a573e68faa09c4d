"""The preview of a ZIP of photos."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import signed_in
from faceweb.core.pages import numbers, page_of, posted
from faceweb.enrolment import archive, archive_import
from faceweb.enrolment.folder_import import import_folders
from faceweb.enrolment.folders import Answer
from faceweb.enrolment.forms import ConsentForm
from faceweb.enrolment.models import Draft
from faceweb.enrolment.photos import there_already
from faceweb.galleries.access import gallery_for
from recognition.portraits import thumbnail


def preview(request: HttpRequest, draft: Draft) -> HttpResponse:
    gallery, user = draft.gallery, signed_in(request)
    done, total = draft.photos.filter(ready=True).count(), draft.photos.count()
    if done < total:
        return render(request, "enrolment/zip_preview.html", {"gallery": gallery, "done": done, "total": total})
    if request.method == "POST":
        _keep_answers(request, draft)
        if "answer" in request.POST:
            return redirect(request.get_full_path())
    groups, form = archive_import.groups(draft, user), ConsentForm(posted(request))
    placements = [group.placement for group in groups]
    usable, known = sum(len(each.new) for each in placements), sum(len(each.known) for each in placements)
    skipped = total - usable - known
    if form.is_valid():
        added = import_folders(gallery, placements, form.cleaned_data["wording"], user)
        archive.discard(draft)
        _report(request, added, total - added - skipped, skipped)
        return redirect(gallery)
    groups.sort(key=lambda group: (not group.is_in_doubt, not (group.placement.problem or group.skipped)))
    counts = {"usable": usable, "known": known, "skipped": skipped, "in_doubt": sum(g.is_in_doubt for g in groups)}
    context = {"gallery": gallery, "draft": draft, "form": form, "page": page_of(request, groups)}
    return render(request, "enrolment/zip_preview.html", context | counts)


def _report(request: HttpRequest, added: int, known: int, skipped: int) -> None:
    """The three counts of the preview, which add up to the files in the ZIP."""
    if added:
        sentences = [ngettext("%(count)d photo added.", "%(count)d photos added.", added) % {"count": added}]
    else:
        sentences = [_("No photo was added.")]
    if known:
        sentences.append(there_already(known))
    if skipped:
        sentences.append(ngettext("%(count)d was skipped.", "%(count)d were skipped.", skipped) % {"count": skipped})
    messages.add_message(request, messages.SUCCESS if added else messages.INFO, " ".join(sentences))


def _keep_answers(request: HttpRequest, draft: Draft) -> None:
    """A page posts only its own folders' answers. Those of the other pages stay."""
    for number in numbers(request.POST.getlist("asked")):
        who = request.POST.get(f"who-{number}", "").replace("\0", "")
        draft.answers[str(number)] = asdict(Answer(who, one_face=f"one-face-{number}" in request.POST))
    draft.save(update_fields=["answers"])


def draft_photo(request: HttpRequest, slug: str, pk: int, photo: int) -> HttpResponse:
    photos = get_object_or_404(gallery_for(request, slug).drafts, pk=pk).photos
    portrait = get_object_or_404(photos, pk=photo, ready=True, problem="").portrait
    return HttpResponse(thumbnail(portrait.picture, portrait.box), "image/jpeg")
