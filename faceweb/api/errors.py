"""Every error has one shape: {"error": {"code", "message", "fields"}}."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousOperation
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, views
from rest_framework.response import Response

from faceweb.core.errors import RefusedError
from recognition.images import UnusableImageError


class Refused(exceptions.APIException):
    status_code, default_code = 409, "refused"


class UnusableImage(exceptions.APIException):
    status_code, default_code = 422, "unusable_image"


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    match error:
        case RefusedError():
            error = Refused(str(error))
        case UnusableImageError():
            error = UnusableImage(str(error))
        case SuspiciousOperation():
            error = exceptions.ParseError("The request is too large.")
        case Http404():
            error = exceptions.NotFound()
    response = views.exception_handler(error, context)
    if response is not None and isinstance(error, exceptions.APIException):
        fields = error.detail if isinstance(error.detail, dict) else {}
        message = "Some fields are wrong." if fields else str(error.detail)
        response.data = body(error.default_code, message, fields)
    return response


@login_not_required
@csrf_exempt
def not_found(request: HttpRequest) -> HttpResponse:
    return JsonResponse(body("not_found", "There is no such address.", {}), status=404)


def body(code: str, message: str, fields: dict[str, Any]) -> dict[str, Any]:
    return {"error": {"code": code, "message": message, "fields": fields}}
