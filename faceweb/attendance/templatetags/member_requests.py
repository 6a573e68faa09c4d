from django import template

from faceweb.accounts.models import User
from faceweb.attendance.member_requests import waiting_for

register = template.Library()


@register.simple_tag
def waiting_member_requests(user: User) -> int:
    return waiting_for(user).count()
