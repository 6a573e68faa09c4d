"""The administrator's page of requests for other galleries' people."""

from collections import defaultdict

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from faceweb.accounts.access import administrator
from faceweb.accounts.models import User
from faceweb.core.pages import numbers, refusals_shown
from faceweb.enrolment import sharing
from faceweb.enrolment.models import SharingRequest


def requests(request: HttpRequest) -> HttpResponse:
    user = administrator(request)
    if request.method == "POST":
        with refusals_shown(request), transaction.atomic():
            _decide(request, user)
        return redirect("sharing")
    by_asker = defaultdict(list)
    waiting = SharingRequest.objects.waiting().select_related("by", "gallery", "person")
    for each in waiting.order_by("gallery__sort_name", "person__sort_name"):
        by_asker[each.by].append(each)
    context = {
        "requests": [
            (asker, rows, len({row.person for row in rows}), max(row.pk for row in rows))
            for asker, rows in by_asker.items()
        ],
        "trusted": User.objects.filter(draws_on_site=True, is_staff=True, is_superuser=False).order_by("username"),
    }
    return render(request, "enrolment/sharing.html", context)


def _decide(request: HttpRequest, by: User) -> None:
    asker = get_object_or_404(User, pk__in=numbers([request.POST.get("asker", "")]))
    if "distrust" in request.POST:
        if asker.draws_on_site:
            sharing.let_draw_on_site(asker, False, by)
            messages.success(request, _("%(user)s must ask from now on.") % {"user": asker})
        else:
            messages.info(request, _("%(user)s already has to ask.") % {"user": asker})
        return
    approve, last_seen = "approve" in request.POST, max(numbers([request.POST.get("last_seen", "")]), default=0)
    count = sharing.decide(asker, last_seen, by, approve=approve)
    if approve and "trust" in request.POST:
        sharing.let_draw_on_site(asker, True, by)
    if approve:
        text = ngettext(
            "The request of %(user)s for %(count)d person is approved.",
            "The request of %(user)s for %(count)d people is approved.",
            count,
        )
    else:
        text = ngettext(
            "The request of %(user)s for %(count)d person is declined.",
            "The request of %(user)s for %(count)d people is declined.",
            count,
        )
    messages.success(request, text % {"user": asker, "count": count})
