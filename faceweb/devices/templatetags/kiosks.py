from collections.abc import Iterable
from typing import Any

from django import template
from django.conf import settings

from faceweb.devices.kiosks import key_of
from faceweb.devices.models import Key

register = template.Library()


@register.simple_tag(takes_context=True)
def paired_kiosk(context: Any) -> Key | None:
    return key_of(context["request"]) if "request" in context else None


@register.simple_tag(takes_context=True)
def kiosks_to_set(context: Any, keys: Iterable[Key]) -> list[Key]:
    """The kiosks among a page's keys whose language its reader may choose."""
    return [key for key in keys if key.scope == Key.Scope.KIOSK and (context["user"].is_superuser or not key.room_id)]


@register.simple_tag
def site_languages() -> list[tuple[str, str]]:
    """Each by its own name. Django's tag would translate "English"."""
    return list(settings.LANGUAGES)
