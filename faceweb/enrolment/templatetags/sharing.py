from django import template

from faceweb.enrolment.models import SharingRequest

register = template.Library()


@register.simple_tag
def waiting_sharing_requests() -> int:
    return SharingRequest.objects.waiting().values("by").distinct().count()
