from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.pagination import BasePagination, CursorPagination, LimitOffsetPagination


class OnePageExample(BasePagination):
    """For the reference. The framework's own example links to another site, at an address that is not valid."""

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        page = super().get_paginated_response_schema(schema)
        for name, example in {"next": None, "previous": None, "count": 1}.items():
            if name in page["properties"]:
                page["properties"][name]["example"] = example
        return page


class Paging(OnePageExample, CursorPagination):
    """Newest first. A cursor costs the same on any page, and rows that arrive meanwhile shift nothing."""

    ordering = "-pk"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000

    def paginate_queryset(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().paginate_queryset(*args, **kwargs)
        except (ValueError, ValidationError):
            raise exceptions.NotFound(self.invalid_cursor_message) from None


class PagingByTime(Paging):
    ordering = "-at"


class PagingByPosition(OnePageExample, LimitOffsetPagination):
    """For a list that is worked out, and so has no rows for a cursor to point at."""

    default_limit = Paging.page_size
    max_limit = Paging.max_page_size
