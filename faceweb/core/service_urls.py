"""Reading the addresses of the database, Redis and the mail server. They hold passwords, so no error repeats them."""

import re
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from django.core.exceptions import ImproperlyConfigured
from environ import Env

Value = TypeVar("Value")

URL = re.compile(r"(?P<scheme>[a-z+]+://)(?P<login>[^/?]*@)?(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
LOGIN_IN_QUERY = re.compile(r"[?&](user|password|sslpassword|application_name)=[^&]*")
# Kombu checks nothing unless it is told to. An option that the address gives itself comes later, and wins.
VERIFY_REDIS = "ssl_cert_reqs=required&ssl_check_hostname=true"


def database(name: str) -> dict[str, Any]:
    return _read(name, {}, _database, "postgres://user:password@host/faceweb")


def redis(name: str) -> str:
    return _read(name, "", _redis, "redis://host or rediss://user:password@host:6379/0")


def email(name: str) -> dict[str, Any]:
    return _read(name, {}, Env.email_url_config, "smtp+tls://user:password@host:587")


def _read(name: str, default: Value, parse: Callable[[str], Value], example: str) -> Value:
    text = Env().str(name, "").strip()
    try:
        return parse(_with_login_quoted(text)) if text else default
    except (ValueError, ImproperlyConfigured):
        raise SystemExit(
            f"{name} must be an address such as {example}. In a password, write / as %2F, ? as %3F and % as %25."
        ) from None


def _with_login_quoted(text: str) -> str:
    """A password may hold # and the like. With / or ?, part of it would be taken for the host and end up in logs."""
    parts = URL.fullmatch(text)
    if not parts or "@" in LOGIN_IN_QUERY.sub("", parts["rest"]):
        raise ValueError
    return parts["scheme"] + quote(parts["login"] or "", safe="%:@") + parts["rest"]


def _database(url: str) -> dict[str, Any]:
    if urlsplit(url).scheme not in ("postgres", "postgresql", "psql", "pgsql"):
        raise ValueError
    return dict(Env.db_url_config(url))


def _redis(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("redis", "rediss") or parts.port == 0 or not re.fullmatch(r"/?\d*", parts.path):
        raise ValueError
    if parts.scheme == "redis":
        return url
    return parts._replace(query=f"{VERIFY_REDIS}&{parts.query}".rstrip("&")).geturl()
