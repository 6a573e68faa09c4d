"""Who is at the other end of a socket."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest
from django.http.request import split_domain_port, validate_host

from faceweb.accounts.models import User, digest
from faceweb.core import languages
from faceweb.devices.kiosks import KIOSK_COOKIE
from faceweb.devices.models import Key, bearer_secret
from faceweb.live import browsers


def _headers(scope: dict[str, Any]) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def _language(headers: dict[str, str]) -> str:
    """A browser gets the language of its pages. A program names none, and gets English."""
    if "accept-language" not in headers:
        return languages.ENGLISH
    return languages.asked_for(headers["accept-language"]) or settings.SITE_LANGUAGE


def from_this_site(scope: dict[str, Any]) -> bool:
    """Browsers send cookies with any page's socket, so other sites are turned away. Programs send no origin."""
    headers = _headers(scope)
    if "origin" not in headers:
        return True
    host = headers.get("host", "")
    same = headers["origin"] == settings.SITE_URL or headers["origin"].partition("://")[2] == host
    return same and validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


@dataclass(frozen=True)
class Visitor:
    """The secrets that were shown. They can be withdrawn, so `lookups` checks them again every second."""

    authorization: str
    kiosk_secret: str
    session_key: str
    browser: str
    language: str = languages.ENGLISH

    @classmethod
    def of(cls, scope: dict[str, Any]) -> Visitor:
        headers, cookies = _headers(scope), scope["cookies"]
        return cls(
            headers.get("authorization", ""),
            cookies.get(KIOSK_COOKIE, ""),
            cookies.get(settings.SESSION_COOKIE_NAME, ""),
            browsers.identify(cookies),
            _language(headers),
        )

    @cached_property
    def key_digest(self) -> str:
        return digest(bearer_secret(self.authorization) if self.authorization else self.kiosk_secret)

    def key(self) -> Key | None:
        if self.authorization:
            return Key.of_bearer(self.authorization)
        return Key.of_kiosk(self.kiosk_secret)

    def sign_in(self) -> SessionStore:
        stored = SessionStore(self.session_key)
        stored.keys()  # It would load only when first used.
        return stored

    def user(self) -> User | None:
        if not self.session_key:
            return None
        request = HttpRequest()
        request.session = SessionStore(self.session_key)
        user = auth.get_user(request)
        return user if isinstance(user, User) else None
