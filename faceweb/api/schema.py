"""What the OpenAPI document says of keys and errors."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

ERRORS = {
    "400": "The request is malformed.",
    "401": "The key is missing or revoked.",
    "403": "The key's scope does not reach this far.",
    "404": "There is no such thing in this key's gallery.",
    "409": "The site's rules refuse it.",
    "415": "The content type is not accepted.",
    "422": "The picture cannot be used.",
    "503": "The database cannot be used just now. Try again.",
}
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


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            content = {"application/json": {"schema": ERROR_BODY}}
            operation["responses"] |= {
                status: {"description": text, "content": content} for status, text in ERRORS.items()
            }
        return operation
