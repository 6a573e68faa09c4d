"""The answer to an error that no view handled: a page or, under /api/, the API's JSON."""

import sys
from dataclasses import dataclass

from django.db import DatabaseError, DataError, InterfaceError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from faceweb.core.conflicts import is_conflict
from faceweb.core.errors import RefusedError


@dataclass(frozen=True)
class Problem:
    status: int
    code: str
    title: StrOrPromise
    message: StrOrPromise


NOT_FOUND = Problem(
    404, "not_found", _("Nothing here"), _("The address, or a value in the request, names nothing that exists.")
)
BAD_REQUEST = Problem(
    400,
    "parse_error",
    _("That request cannot be used"),
    _(
        "It was too large, or it came to an address that this site does not answer to. "
        "To reach the site from another machine, start it with --lan or set FACEWEB_URL."
    ),
)
CONFLICT = Problem(
    409,
    "refused",
    _("Someone else changed this"),
    _("It was changed or erased at the same moment, so your change was not saved. Reload, and try again."),
)
UNAVAILABLE = Problem(
    503,
    "unavailable",
    _("The database cannot be used just now"),
    _("It is busy, unreachable or out of disk space, so your change was not saved. Try again in a minute."),
)
FAULT = Problem(
    500, "error", _("Something went wrong"), _("Try again. If it happens again, the server's log says where.")
)


def answer(request: HttpRequest, problem: Problem) -> HttpResponse:
    if request.path.startswith("/api/"):
        error = {"code": problem.code, "message": str(problem.message), "fields": {}}
        return JsonResponse({"error": error}, status=problem.status)
    # Without the request, since telling who is signed in would need the database.
    return HttpResponse(render_to_string("problem.html", {"problem": problem}), status=problem.status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return answer(request, BAD_REQUEST)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the exception."""
    error = sys.exception()
    if _is_impossible_value(error):
        return answer(request, NOT_FOUND)
    if isinstance(error, RefusedError):
        return answer(request, Problem(409, "refused", _("That cannot be done"), str(error)))
    if is_conflict(error):
        return answer(request, CONFLICT)
    return answer(request, UNAVAILABLE if isinstance(error, DatabaseError | InterfaceError) else FAULT)


def _is_impossible_value(error: BaseException | None) -> bool:
    """One that no row can hold: a number past 64 bits, or text with a NUL."""
    return isinstance(error, DataError) or (isinstance(error, OverflowError) and "SQLite INTEGER" in str(error))
