from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from faceweb.accounts.models import User


def signed_in(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise PermissionDenied
    return request.user


def staff(request: HttpRequest) -> User:
    if not request.user.is_staff:
        raise PermissionDenied
    return signed_in(request)


def administrator(request: HttpRequest) -> User:
    if not request.user.is_superuser:
        raise PermissionDenied
    return signed_in(request)
