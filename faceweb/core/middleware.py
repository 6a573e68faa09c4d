from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers


def private_pages(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Keeps names and faces out of caches, and one request's time zone out of the next.

    Being innermost and synchronous, it also makes Django run all middleware in one thread instead of hopping for each.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        timezone.deactivate()
        add_never_cache_headers(response)
        return response

    return middleware
