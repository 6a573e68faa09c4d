from collections import Counter

from django import template
from django.db.models import Value

from faceweb.accounts.models import User
from faceweb.attendance import member_requests
from faceweb.enrolment.models import SharingRequest
from faceweb.privacy.models import ErasureRequest

register = template.Library()


@register.simple_tag
def waiting_for(user: User) -> Counter[str]:
    """How many requests of each kind wait for this user. Every page shows that, so it takes one query."""
    waiting = member_requests.waiting_for(user).order_by().values_list(Value("members"), "pk")
    if user.is_superuser:
        waiting = waiting.union(
            SharingRequest.objects.waiting().order_by().values_list(Value("sharing"), "by"),
            ErasureRequest.objects.waiting().order_by().values_list(Value("erasure"), "pk"),
        )
    return Counter(kind for kind, _ in waiting)
