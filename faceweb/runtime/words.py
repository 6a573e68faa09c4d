"""The translations that scripts use."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils import translation
from django.views.i18n import JavaScriptCatalog


@login_not_required
def script_words(request: HttpRequest, language: str) -> HttpResponseBase:
    """The page names its language, which need not be the browser's."""
    if language not in dict(settings.LANGUAGES):
        raise Http404
    with translation.override(language):
        return JavaScriptCatalog.as_view(packages=["faceweb.runtime"])(request)
