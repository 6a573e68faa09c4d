"""A form that is sent twice, by a double tap or a reload, is carried out once. The repeat gets the first one's answer.

Django gives each page that it draws a CSRF token of its own, so the token tells one showing of a form from the next.
"""

import base64
import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.db import Error, IntegrityError, connection, transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from faceweb.core.error_pages import Problem, answer
from faceweb.runtime.models import Submission

MAX_RUNNING = timedelta(minutes=2)  # after which the first is taken to have died with its process
REDIRECT_KEPT = timedelta(minutes=10)  # A reload does not repeat it; only a double tap or a lost answer does.
PAGE_KEPT = timedelta(hours=1)
RECORD_KEPT = timedelta(days=30)  # without its page, for a tab that is reloaded much later
POLL_SECONDS = 0.05

ALREADY_SENT = Problem(
    409, "refused", _("This form was already sent"), _("It was handled the first time, so nothing was done twice.")
)


class SubmitOnce:
    """It stands outside the session and CSRF middleware, so that a repeat also gets the cookies that they set."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        is_form = request.method == "POST" and not request.path.startswith("/api/")
        if not is_form or not (token := request.POST.get("csrfmiddlewaretoken")):
            return self._get_response(request)
        content = _content_of(request)
        seal = Fernet(base64.urlsafe_b64encode(_hashed("seal", content)))
        row = {"form": _hashed("form", token).hex(), "content": _hashed("content", content).hex()}
        while not _claim(row):
            if first := Submission.objects.filter(is_answered=True, **row).first():
                return _repeat(request, first, seal)
            time.sleep(POLL_SECONDS)
        changes = _ChangeDetector()
        with connection.execute_wrapper(changes):
            response = self._get_response(request)
        try:
            _remember(request, response, row, seal, changes.any)
        except Error:  # What the form asked for is done, so its answer must go out.
            connection.close()
        return response


def forget_old() -> None:
    now = timezone.now()
    Submission.objects.filter(expires__lt=now).delete()
    Submission.objects.filter(at__lt=now - PAGE_KEPT).exclude(answer=b"").update(answer=b"")


class _ChangeDetector:
    """Tells a form that changed something from one that came back with errors, or only showed a preview."""

    any = False

    def __call__(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        # Each wrong password must count, so noting one is no change.
        self.any |= sql.startswith(("INSERT", "UPDATE", "DELETE")) and '"axes_' not in sql
        return execute(sql, *arguments)


def _content_of(request: HttpRequest) -> str:
    files = []
    for field, uploads in request.FILES.lists():
        for upload in uploads:
            digest = hashlib.sha256()
            for chunk in upload.chunks():
                digest.update(chunk)
            upload.seek(0)
            files.append([field, upload.name, digest.hexdigest()])
    return json.dumps([request.get_full_path(), list(request.POST.lists()), files])


def _hashed(purpose: str, text: str) -> bytes:
    return salted_hmac(f"submission {purpose}", text, algorithm="sha256").digest()


def _claim(row: dict[str, str]) -> bool:
    """Whether this request is the one to carry the form out."""
    now = timezone.now()
    if Submission.objects.filter(at__lte=now + MAX_RUNNING, expires__gte=now, **row).exists():
        return False
    try:
        with transaction.atomic():
            # After the same page has sent something else, the earlier content is a new request, not a repeat.
            earlier = Submission.objects.filter(form=row["form"])
            earlier.filter(is_answered=True).exclude(content=row["content"]).delete()
            earlier.exclude(at__lte=now + MAX_RUNNING, expires__gte=now).delete()
            Submission.objects.create(expires=now + MAX_RUNNING, **row)
    except IntegrityError:
        return False
    return True


def _remember(request: HttpRequest, response: HttpResponse, row: dict[str, str], seal: Fernet, changed: bool) -> None:
    submission, is_redirect = Submission.objects.filter(**row), "Location" in response
    if response.status_code >= 400 or response.streaming or not (is_redirect or changed):
        submission.delete()
        return
    given = response.cookies.get(settings.SESSION_COOKIE_NAME)
    saved = {
        "sessions": [_session(request), given.value if given else _session(request)],
        "status": response.status_code,
        "headers": dict(response.headers),
        "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        "content": response.content.decode("latin-1"),
    }
    expires = timezone.now() + (REDIRECT_KEPT if is_redirect else RECORD_KEPT)
    submission.update(is_answered=True, answer=seal.encrypt(json.dumps(saved).encode()), expires=expires)


def _repeat(request: HttpRequest, first: Submission, seal: Fernet) -> HttpResponse:
    """The answer may hold a secret, so it is not for whoever goes back in a browser after a sign-out."""
    saved = json.loads(seal.decrypt(bytes(first.answer))) if first.answer else None
    if saved is None or _session(request) not in saved["sessions"]:
        return answer(request, ALREADY_SENT)
    response = HttpResponse(saved["content"].encode("latin-1"), status=saved["status"], headers=saved["headers"])
    for cookie in saved["cookies"]:
        response.cookies.load(cookie)
    return response


def _session(request: HttpRequest) -> str:
    return request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
