"""Remembering each person's language for emails: from their own browser, and never from a kiosk's."""

from collections.abc import Callable
from contextlib import suppress

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from faceweb.accounts.models import User
from faceweb.core import languages
from faceweb.devices.kiosks import KIOSK_COOKIE
from faceweb.people.models import Person


def remember_language(request: HttpRequest, reader: User | Person) -> None:
    """It writes only when the language has changed."""
    language = languages.of_browser(request)
    if language and language != reader.last_language and KIOSK_COOKIE not in request.COOKIES:
        reader.last_language = language
        model = User if isinstance(reader, User) else Person
        model.objects.filter(pk=reader.pk).update(last_language=language)


def remember_languages(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        # A page that refreshes itself says nothing about which of their browsers somebody is using.
        is_refresh = "HX-Request" in request.headers
        has_failed = response.status_code >= 500  # Reading the account might wait for the database once more.
        if request.session.accessed and not is_refresh and not has_failed and isinstance(request.user, User):
            with suppress(DatabaseError):  # With a full disk the page still shows, and the next one tries again.
                remember_language(request, request.user)
        return response

    return middleware
