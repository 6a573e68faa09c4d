import json
from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin.models import ADDITION, CHANGE, DELETION, LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.access import signed_in
from faceweb.galleries import policy
from faceweb.people.models import Person


class Admin(admin.ModelAdmin[Any]):
    """Django's change log would keep a person's name after their erasure. Ours names rows by number."""

    list_per_page = 50
    show_full_result_count = False

    def _log(self, request: HttpRequest, rows: Iterable[Model], action: int, message: Any = "") -> Any:
        # An inline row's text never holds a name, so the message is safe.
        entries = [
            LogEntry(
                user=signed_in(request),
                content_type=ContentType.objects.get_for_model(row),
                object_id=row.pk,
                object_repr=f"{str(row._meta.verbose_name).capitalize()} {row.pk}",
                action_flag=action,
                change_message=json.dumps(message) if isinstance(message, list) else message,
            )
            for row in rows
        ]
        return LogEntry.objects.bulk_create(entries)

    def log_addition(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        return self._log(request, [obj], ADDITION, message)

    def log_change(self, request: HttpRequest, obj: Model, message: Any) -> Any:
        return self._log(request, [obj], CHANGE, message)

    def log_deletions(self, request: HttpRequest, queryset: Iterable[Model]) -> Any:
        return self._log(request, queryset, DELETION)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Listing each dependent row would take minutes, and would demand a permission for each kind."""
        return [_("%(name)s, with all that belongs to it") % {"name": row} for row in objs], {}, set(), []


class ReadOnly(Admin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class OfTheirGalleries(Admin):
    list_select_related = ["gallery"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).filter(gallery__in=policy.galleries_run_by(signed_in(request)))


class GalleryFilter(admin.SimpleListFilter):
    title = gettext_lazy("gallery")
    parameter_name = "gallery"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return list(policy.galleries_run_by(signed_in(request)).values_list("slug", "name"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        chosen = policy.galleries_run_by(signed_in(request)).filter(slug=self.value())
        if queryset.model is Person:
            return queryset.filter(pk__in=policy.current_memberships(chosen).values("person"))
        return queryset.filter(gallery__in=chosen)
