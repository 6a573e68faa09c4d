"""What parts/link_advice.html and its text twin need to know about a link."""

from urllib.parse import urljoin

from django import template
from django.conf import settings
from django.urls import reverse

from faceweb.core.addresses import is_this_machine_only

register = template.Library()
register.filter(is_this_machine_only)


@register.filter
def certificate_page(link: str) -> str:
    """Where a device gets the certificate that it needs for this link. Empty if it needs none."""
    return urljoin(link, reverse("certificate")) if settings.LAN else ""
