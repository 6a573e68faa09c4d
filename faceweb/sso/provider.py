"""Talking to the provider. Authlib checks the state, the nonce, and the ID token's signature, issuer and audience."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import requests
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy
from joserfc.errors import JoseError

from faceweb.core.errors import RefusedError
from faceweb.sso.identity import Identity

TIMEOUT = 5  # seconds

# By error code: the provider's own words may hold anything, so they are neither shown nor logged.
TRY_AGAIN = {
    "access_denied": gettext_lazy("The sign-in was cancelled, or the provider did not allow it."),
    "mismatching_state": gettext_lazy("That sign-in took too long, or was begun in another browser. Try again."),
    "invalid_grant": gettext_lazy("That sign-in took too long, or was already used. Try again."),
}
WRONG_SETTINGS = {
    "invalid_client": "The provider refused FACEWEB_OIDC_CLIENT_ID or FACEWEB_OIDC_CLIENT_SECRET.",
    "mismatching_issuer": "FACEWEB_OIDC_ISSUER is not exactly the issuer that the provider names. Mind a final slash.",
}
NOT_WORKING = gettext_lazy("Single sign-on is not working just now. Try again later, or sign in with a password.")

logger = logging.getLogger(__name__)


def redirect_there(request: HttpRequest, callback: str) -> HttpResponse:
    with _client() as client:
        return client.authorize_redirect(request, callback)


def identify(request: HttpRequest) -> Identity:
    """Who has come back from the provider."""
    with _client() as client:
        token = client.authorize_access_token(request)
        claims = token["userinfo"]
        subject = str(claims["sub"])
        if "email" not in claims and "userinfo_endpoint" in client.server_metadata:
            claims = client.userinfo(token=token)
    email = str(claims.get("email") or "")
    is_verified = claims.get("email_verified", settings.OIDC_TRUST_EMAIL) in (True, "true")
    return Identity(settings.OIDC_ISSUER, subject, email, bool(email) and is_verified)


@contextmanager
def _client() -> Iterator[DjangoOAuth2App]:
    """A new one asks the provider for its addresses, so nobody is sent to a provider that is down."""
    connection.close()  # A slow provider must not tie up the database's pool.
    try:
        yield DjangoOAuth2App(
            DjangoIntegration("sso"),
            client_id=settings.OIDC_CLIENT_ID,
            client_secret=settings.OIDC_CLIENT_SECRET,
            issuer=settings.OIDC_ISSUER,
            server_metadata_url=f"{settings.OIDC_ISSUER.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "default_timeout": TIMEOUT},
        )
    except (AuthlibBaseError, JoseError, requests.RequestException, KeyError, ValueError, RuntimeError) as error:
        code = str(getattr(error, "error", ""))
        if code in TRY_AGAIN:
            raise RefusedError(TRY_AGAIN[code]) from None
        logger.warning("Single sign-on failed. %s", WRONG_SETTINGS.get(code) or _cause(error))
        raise RefusedError(NOT_WORKING) from None


def _cause(error: Exception) -> str:
    if isinstance(error, requests.RequestException):
        return f"No provider answers at FACEWEB_OIDC_ISSUER ({type(error).__name__})."
    return f"The provider's answer was not accepted ({type(error).__name__})."
