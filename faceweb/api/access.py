"""A key opens one gallery, as far as its scope goes."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from rest_framework import exceptions
from rest_framework.authentication import BaseAuthentication
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from faceweb.devices.models import Key


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[AnonymousUser, Key]:
        if key := Key.of_program(request.headers.get("Authorization", "")):
            return AnonymousUser(), key
        raise exceptions.AuthenticationFailed("Send a key that is not revoked, as “Authorization: Bearer KEY”.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


def scope_needed(view: Any, method: str | None) -> Key.Scope:
    return view.scope or (Key.Scope.READ if method in SAFE_METHODS else Key.Scope.WRITE)


class WithinScope(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        key = request.auth
        assert isinstance(key, Key)
        assert key.gallery  # Only kiosks belong to rooms.
        if view.kwargs.get("slug", key.gallery.slug) != key.gallery.slug:
            raise exceptions.NotFound
        if request.method not in SAFE_METHODS:
            key.gallery.check_not_archived()
        needed = scope_needed(view, request.method)
        self.message = f"This needs a key with the scope “{needed}”."
        return Key.FOR_PROGRAMS.index(key.scope) >= Key.FOR_PROGRAMS.index(needed)
