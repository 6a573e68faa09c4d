"""The translations that scripts use."""

from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import translation
from django.views.decorators.cache import cache_control
from django.views.decorators.http import conditional_page
from django.views.i18n import JavaScriptCatalog

MAX_AGE_SECONDS = 60  # as for the scripts themselves, so that both are new after an upgrade


@login_not_required
@conditional_page
@cache_control(private=True, max_age=MAX_AGE_SECONDS)
def script_words(request: HttpRequest, language: str) -> HttpResponse:
    """The page names its language, which need not be the browser's."""
    if language not in dict(settings.LANGUAGES):
        raise Http404
    return HttpResponse(_script(language), "text/javascript; charset=utf-8")


@cache
def _script(language: str) -> bytes:
    with translation.override(language):
        return JavaScriptCatalog().get(HttpRequest(), packages="faceweb.runtime").content
