"""Finding people and galleries, among those that the user may open."""

from collections import defaultdict

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from faceweb.accounts.access import signed_in
from faceweb.accounts.models import User
from faceweb.core.names import folded
from faceweb.core.pages import page_of
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import MAX_SEARCH_WORDS, Person


def search(request: HttpRequest) -> HttpResponse:
    user, text = signed_in(request), folded(request.GET.get("q", ""))
    if not policy.works_here(user):
        raise PermissionDenied
    if not text:
        return render(request, "backoffice/search.html")
    run = policy.galleries_run_by(user)
    page = page_of(request, policy.people_managed_by(user).matching(text))
    context = {
        "searched": True,
        "galleries": _named(run, text),
        "assisted": _named(policy.galleries_assisted_by(user).exclude(pk__in=run), text),
        "page": page,
        "people": _with_galleries(list(page), user),
    }
    return render(request, "backoffice/search.html", context)


def _named(galleries: QuerySet[Gallery], text: str) -> QuerySet[Gallery]:
    return galleries.filter(*(Q(sort_name__contains=word) for word in text.split()[:MAX_SEARCH_WORDS]))


def _with_galleries(people: list[Person], user: User) -> list[tuple[Person, list[Gallery]]]:
    """Their galleries tell two people of one name apart. Other staff's galleries are not named."""
    memberships = policy.current_memberships(policy.galleries_run_by(user)).filter(person__in=people)
    galleries = defaultdict(list)
    for membership in memberships.select_related("gallery").order_by("gallery__sort_name"):
        galleries[membership.person_id].append(membership.gallery)
    return [(person, list(dict.fromkeys(galleries[person.pk]))) for person in people]
