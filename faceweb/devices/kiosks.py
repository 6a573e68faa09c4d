"""A browser is a kiosk for as long as it holds a kiosk's key in a cookie."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from faceweb.devices.models import Key

KIOSK_COOKIE = "faceweb_kiosk"
COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; it is renewed whenever the page loads


def key_of(request: HttpRequest) -> Key | None:
    return Key.of_kiosk(request.COOKIES.get(KIOSK_COOKIE, ""))


def remember(response: HttpResponse, secret: str) -> HttpResponse:
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(KIOSK_COOKIE, secret, COOKIE_SECONDS, secure=secure, httponly=True, samesite="Lax")
    return response
