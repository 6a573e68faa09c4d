from django import template

from faceweb.privacy.models import ErasureRequest

register = template.Library()


@register.simple_tag
def waiting_erasure_requests() -> int:
    return ErasureRequest.objects.waiting().count()
