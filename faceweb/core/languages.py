"""Which language to answer in.

Django's own default stays English, so commands, jobs and logs are English unless they choose otherwise.
"""

from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.formats import number_format
from django.utils.translation.trans_real import parse_accept_lang_header

ENGLISH = "en-gb"
API_PREFIX = "/api/"


def asked_for(accept_language: str) -> str | None:
    """The first of the site's languages that an Accept-Language header names, in any regional form."""
    offered = {code.partition("-")[0]: code for code, _name in settings.LANGUAGES}
    wanted = (code.partition("-")[0] for code, weight in parse_accept_lang_header(accept_language) if weight)
    return next((offered[code] for code in wanted if code in offered), None)


def of_browser(request: HttpRequest) -> str | None:
    return asked_for(request.headers.get("Accept-Language", ""))


def grouped(number: int) -> str:
    """With the active language's mark between thousands."""
    return number_format(number, force_grouping=True)


def choose_language(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Pages follow the browser, and the API is English. Unlike LocaleMiddleware, it leaves no language active."""

    def middleware(request: HttpRequest) -> HttpResponse:
        language = ENGLISH if request.path.startswith(API_PREFIX) else of_browser(request) or settings.SITE_LANGUAGE
        with translation.override(language):
            return get_response(request)

    return middleware
