from django import template
from django.utils.translation import gettext

register = template.Library()


@register.filter
def translated_reason(stored: str) -> str:
    """The site stores its own reasons as one English sentence, and after it whatever staff wrote."""
    first, stop, rest = stored.partition(".")
    return gettext(first + stop) + rest if stop else stored
