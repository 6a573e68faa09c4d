"""The OpenAPI document, and its viewer."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularSwaggerSplitView

INTRODUCTION = """\
Send `Authorization: Bearer KEY`, with a key from a gallery's Devices page or from `faceweb create_key`. A key opens one
gallery. Its scope is `identify`, `read` or `write`, and each includes those before it.

A list comes newest first; follow `next` for more. Send a photo as multipart form data, and everything else as JSON.

Open an operation to see its scope and an example. **Schema**, beside the example, lists the fields."""


@cache
def document() -> dict[str, Any]:
    generated: dict[str, Any] = SchemaGenerator().get_schema(public=True)  # type: ignore[no-untyped-call]
    generated["info"]["description"] = INTRODUCTION
    return generated


@login_not_required
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(document())


class Viewer(SpectacularSwaggerSplitView):
    """Swagger UI. This form of it has no inline script, so it needs no exception to the content security policy."""

    authentication_classes = []
    url_name = "openapi"
    template_name = "api/reference.html"
