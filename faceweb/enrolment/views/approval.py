"""All the photos that wait for the user's approval."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import staff
from faceweb.core.addresses import absolute
from faceweb.core.pages import numbers, page_of, refusals_shown
from faceweb.enrolment.approval import decisions, queue
from faceweb.galleries.access import gallery_for
from faceweb.people.models import Person, PhotoQuerySet

PEOPLE_PER_PAGE = 20  # Each of their photos is compared with the members while the page is drawn.


def waiting(request: HttpRequest) -> HttpResponse:
    user = staff(request)
    photos = decisions.waiting_for(user)
    gallery = gallery_for(request, slug) if (slug := request.GET.get("gallery")) else None
    if gallery:
        photos = photos.filter(person__in=gallery.roster())
    if request.method == "POST":
        decide_ticked(request, photos)
        return redirect(request.get_full_path())
    page = page_of(request, Person.objects.filter(pk__in=photos.values("person")), PEOPLE_PER_PAGE)
    context = {"gallery": gallery, "page": page, "queue": queue.examine(list(page), user)}
    return render(request, "enrolment/waiting_photos.html", context)


def decide_ticked(request: HttpRequest, photos: PhotoQuerySet) -> None:
    """A tick holds the id of one photo, or of several with commas between them."""
    ticked = numbers(",".join(request.POST.getlist("photo")).split(","))
    approve, link = "approve" in request.POST, absolute(request, reverse("my_record"))
    if not ticked:
        messages.warning(request, _("Nothing was ticked, so nothing was changed."))
        return
    with refusals_shown(request):
        reason = request.POST.get("reason", "")
        count = decisions.decide(photos.filter(pk__in=ticked), approve=approve, record_link=link, reason=reason)
        if count and approve:
            text = ngettext("%(count)d photo approved.", "%(count)d photos approved.", count)
            messages.success(request, text % {"count": count})
        elif count:
            text = ngettext("%(count)d photo rejected and deleted.", "%(count)d photos rejected and deleted.", count)
            messages.success(request, text % {"count": count})
        if decided := len(set(ticked)) - count:
            text = ngettext(
                "%(count)d photo had already been approved or deleted.",
                "%(count)d photos had already been approved or deleted.",
                decided,
            )
            messages.info(request, text % {"count": decided})
