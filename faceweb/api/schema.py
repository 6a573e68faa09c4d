"""What the OpenAPI document says of keys, scopes, filters and errors."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from faceweb.api.access import scope_needed

ERRORS = {
    "400": "The request is malformed.",
    "401": "The key is missing or revoked.",
    "403": "The key's scope does not allow this.",
    "404": "There is no such thing in this key's gallery.",
    "503": "The database cannot be used just now. Try again.",
}
ERRORS_OF_CHANGES = {"409": "The site's rules refuse it.", "415": "The content type is not accepted."}
ERRORS_OF_UPLOADS = {"422": "The picture cannot be used."}
_TEXT = {"type": "string"}
_DETAIL = {"code": _TEXT, "message": _TEXT, "fields": {"type": "object"}}
ERROR_BODY = {
    "type": "object",
    "required": ["error"],
    "properties": {"error": {"type": "object", "required": list(_DETAIL), "properties": _DETAIL}},
}


class KeyScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "faceweb.api.access.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def _show_only_example(body: dict[str, Any]) -> None:
    """Given as a list of one, it would get a menu in the viewer."""
    if "examples" in body:
        [example] = body.pop("examples").values()
        body["example"] = example["value"]


class Schema(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        return f"Needs a key with the scope `{scope_needed(self.view, self.method)}`."

    def get_override_parameters(self) -> list[Any]:
        filters = getattr(self.view, "filters", None)
        return [filters] if filters and self.method == "GET" else []

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            for body in (operation.get("requestBody", {}), *operation["responses"].values()):
                _show_only_example(body.get("content", {}).get("application/json", {}))
            content = {"application/json": {"schema": ERROR_BODY}}
            for status, text in self._errors(operation).items():
                operation["responses"][status] = {"description": text, "content": content}
        return operation

    def _errors(self, operation: dict[str, Any]) -> dict[str, str]:
        if self.method == "GET":
            return ERRORS
        is_upload = "multipart/form-data" in operation.get("requestBody", {}).get("content", {})
        return ERRORS | ERRORS_OF_CHANGES | (ERRORS_OF_UPLOADS if is_upload else {})
