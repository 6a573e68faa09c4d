from collections import Counter
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from faceweb.accounts.access import signed_in, staff
from faceweb.accounts.first_run import setup_token
from faceweb.accounts.models import User
from faceweb.backoffice.home import waiting
from faceweb.core.pages import page_of
from faceweb.galleries import policy
from faceweb.people.models import Person
from faceweb.schedule.access import meetings_marked_by
from faceweb.schedule.models import MeetingQuerySet

OPEN_MEETINGS_PER_PAGE = 10
MAX_NEXT_MEETINGS = 4
MAX_GALLERIES_OF_NEW_SITE = 2  # A site with more is no longer offered the sample class.


@login_not_required
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "galleries/welcome.html", {"needs_setup": bool(setup_token())})
    user, now = signed_in(request), timezone.now()
    if not user.is_staff and not policy.galleries_assisted_by(user).exists():
        return redirect("my_record")
    meetings = _for_listing(meetings_marked_by(user).not_cancelled().filter(gallery__archived=None))
    context = {
        "page": page_of(request, meetings.open_at(now), OPEN_MEETINGS_PER_PAGE),
        "next_meetings": meetings.not_over(now).filter(opens__gt=now)[:MAX_NEXT_MEETINGS],
        "tasks": waiting.tasks_for(user),
    }
    return render(request, "home/home.html", context | _galleries(user))


def _for_listing(meetings: MeetingQuerySet) -> MeetingQuerySet:
    return meetings.select_related("gallery", "room").prefetch_related("groups").order_by("starts", "pk")


def _galleries(user: User) -> dict[str, Any]:
    galleries = policy.galleries_run_by(user)
    members = policy.current_memberships(galleries).values_list("gallery", "person").distinct()
    sizes = Counter(gallery for gallery, _ in members)
    own = [each for each in galleries if not each.archived and not each.is_sample]
    return {
        "is_new": not own,
        "offers_sample": len(own) <= MAX_GALLERIES_OF_NEW_SITE,
        "galleries": [(each, sizes[each.pk]) for each in galleries if not each.archived],
        "archived": [each for each in galleries if each.archived],
        "assisted": policy.galleries_assisted_by(user).exclude(pk__in=galleries),
        "sample": next((each for each in galleries if each.is_sample), None),
    }


def meetings_to_confirm(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    if not policy.works_here(user):
        raise PermissionDenied
    page = page_of(request, _for_listing(waiting.meetings_to_confirm(user)))
    return render(request, "home/meetings_to_confirm.html", {"page": page})


def offline_devices(request: HttpRequest) -> HttpResponse:
    page = page_of(request, waiting.offline_devices(staff(request)))
    return render(request, "home/offline_devices.html", {"page": page})


def under_threshold(request: HttpRequest) -> HttpResponse:
    user = staff(request)
    tallies, galleries = waiting.under_threshold(user), policy.galleries_run_by(user).in_bulk()
    page = page_of(request, Person.objects.filter(pk__in=list(tallies)))
    rows = [(person, [(galleries[pk], tally) for pk, tally in tallies[person.pk].items()]) for person in page]
    return render(request, "home/under_threshold.html", {"page": page, "rows": rows})
