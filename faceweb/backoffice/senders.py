"""Who is sending an upload. The server asks before it reads the body, so there is no Django request yet."""

from django.contrib import auth
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest

from faceweb.devices.models import Key


def find_sender(authorization: str, session_key: str) -> str | None:
    if key := Key.of_program(authorization):
        return f"key {key.pk}"
    request = HttpRequest()
    request.session = SessionStore(session_key)
    user = auth.get_user(request)
    return f"user {user.pk}" if user.is_authenticated else None
