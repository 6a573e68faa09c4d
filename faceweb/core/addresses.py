"""Addresses of this site, for people to open elsewhere."""

import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest


class Network:
    address: str | None = None  # Where other devices reach this machine. `serve --lan` keeps it up to date.


def absolute(request: HttpRequest, path: str) -> str:
    """A link for somebody else. Staff who sit at the server open it as localhost, which no other device can."""
    if settings.SITE_URL:
        return settings.SITE_URL + path
    link = request.build_absolute_uri(path)
    if Network.address and is_this_machine_only(link):
        parts = urlsplit(link)
        return parts._replace(netloc=f"{Network.address}:{parts.port}" if parts.port else Network.address).geturl()
    return link


def is_this_machine_only(link: str) -> bool:
    host = urlsplit(link).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
