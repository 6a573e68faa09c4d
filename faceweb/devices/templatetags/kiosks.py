from typing import Any

from django import template

from faceweb.devices.kiosks import key_of
from faceweb.devices.models import Key

register = template.Library()


@register.simple_tag(takes_context=True)
def paired_kiosk(context: Any) -> Key | None:
    return key_of(context["request"]) if "request" in context else None
