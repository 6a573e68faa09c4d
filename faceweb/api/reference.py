"""The OpenAPI document, and a page that is drawn from it."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.generators import SchemaGenerator

from faceweb.api.schema import ERRORS


@cache
def document() -> dict[str, Any]:
    generated: dict[str, Any] = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    return generated


@login_not_required
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(document())


def _fields(body: dict[str, Any] | None) -> dict[str, Any]:
    """The properties of a body's schema; for a page of results, those of one result."""
    content = (body or {}).get("content", {})
    schema = next(iter(content.values()))["schema"] if content else {}
    while reference := schema.get("$ref"):
        schema = document()["components"]["schemas"][reference.rpartition("/")[2]]
        schema = schema["properties"].get("results", {}).get("items", schema)
    return dict(schema.get("properties", {}))


@login_not_required
def reference(request: HttpRequest) -> HttpResponse:
    operations = [
        {
            "verb": verb.upper(),
            "path": path,
            "summary": operation["summary"],
            "bodies": {
                "Send": _fields(operation.get("requestBody")),
                "Get": _fields(min(operation["responses"].items())[1]),
            },
        }
        for path, verbs in document()["paths"].items()
        for verb, operation in verbs.items()
    ]
    return render(request, "api/reference.html", {"operations": operations, "errors": ERRORS})


@login_not_required
@csrf_exempt
def not_found(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        {"error": {"code": "not_found", "message": "There is no such address.", "fields": {}}}, status=404
    )
