"""Telling one member's browser from another's, so that a phone which checks in several accounts can be flagged."""

import secrets
from collections.abc import Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from faceweb.accounts.models import digest

COOKIE = "faceweb_browser"
COOKIE_SECONDS = 180 * 24 * 3600


def identify(cookies: Mapping[str, str]) -> str:
    return digest(cookies[COOKIE])[:32] if cookies.get(COOKIE) else ""


def remember(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """The cookie outlasts a sign-out."""
    value, secure = request.COOKIES.get(COOKIE) or secrets.token_urlsafe(16), settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, value, COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax")
    return response
