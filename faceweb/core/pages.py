"""Small things that every app's pages share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, QueryDict

from faceweb.core.errors import RefusedError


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


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and becomes a message on the next page."""
    try:
        yield
    except RefusedError as refusal:
        messages.error(request, str(refusal))
