from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from faceweb.core.conflicts import MAX_TRIES, is_conflict, retrying


def private_pages(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Keeps names and faces out of caches, and one request's time zone out of the next."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        timezone.deactivate()
        if not response.has_header("Cache-Control"):
            add_never_cache_headers(response)
        return response

    return middleware


class RetryConflicts:
    """Runs a view again if it lost a conflict. It then finds, say, that the person is erased, and answers so."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.content_type == "application/json":
            _ = request.body  # Only then can it be read a second time.
        return self._get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (is_conflict(error) and (match := request.resolver_match)):
            return None

        def run_view() -> HttpResponse:
            for _, files in request.FILES.lists():
                for file in files:
                    file.seek(0)
            response: HttpResponse = match.func(request, *match.args, **match.kwargs)
            return response

        return retrying(run_view, MAX_TRIES - 1)
