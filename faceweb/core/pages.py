"""Small things that every app's pages share."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.core.paginator import Page, Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest, QueryDict


def site(request: HttpRequest) -> dict[str, Any]:
    return {
        "try_page": settings.TRY_PAGE,
        "sends_email": settings.SENDS_EMAIL,
        "keep": _Periods(),
        "upload_limit": settings.MAX_UPLOAD_BYTES // 2**20,
    }


class _Periods:
    def __getitem__(self, name: str) -> int:
        """In a template, `keep.sightings` is the days of KEEP_SIGHTINGS."""
        return int(getattr(settings, f"KEEP_{name.upper()}").days)


def posted(request: HttpRequest) -> QueryDict | None:
    """The data to bind a form to; unlike `request.POST or None`, an empty post counts."""
    return request.POST if request.method == "POST" else None


def page_of(request: HttpRequest, rows: Any, size: int = 50, parameter: str = "page") -> "Page[Any]":
    return Paginator(rows, size).get_page(request.GET.get(parameter))


def numbers(texts: Iterable[str]) -> list[int]:
    """The row ids among posted values."""
    return [int(text) for text in texts if text.isascii() and text.isdigit() and len(text) < 18]


def searched(request: HttpRequest, people: QuerySet[Any]) -> QuerySet[Any]:
    """The people whose name, id or email has each word of the `q` parameter."""
    for word in request.GET.get("q", "").replace("\0", "").split()[:5]:
        people = people.filter(Q(name__icontains=word) | Q(code__icontains=word) | Q(email__icontains=word))
    return people
