from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import exceptions
from rest_framework.pagination import CursorPagination


class Paging(CursorPagination):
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
