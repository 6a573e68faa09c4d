from typing import Any

from django import template

from faceweb.enrolment import consent_wording

register = template.Library()


@register.simple_tag(name="consent_wording", takes_context=True)
def current(context: Any) -> consent_wording.Wording:
    return consent_wording.current(context["request"])
