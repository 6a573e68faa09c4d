from typing import Any

from django.db.models import QuerySet
from django.forms import BaseForm
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import exceptions, generics
from rest_framework.generics import get_object_or_404
from rest_framework.serializers import BaseSerializer, Serializer

from faceweb.devices.models import Key
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Alias, Person
from faceweb.schedule.models import Meeting


class View(generics.GenericAPIView[Any]):
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]
    scope: Key.Scope | None = None  # by default, reading to get and writing for the rest
    filters: type[Serializer[Any]] | None = None  # of a list

    @property
    def gallery(self) -> Gallery:
        assert isinstance(self.request.auth, Key)
        assert self.request.auth.gallery
        return self.request.auth.gallery

    def person(self) -> Person:
        people, code = policy.people_managed_by(self.gallery), self.kwargs["id"]
        retired = people.once_called(Alias.Kind.ID, code).values_list("code", flat=True)
        return people.filter(code=code).first() or get_object_or_404(people, code=retired.first())

    def past_or_present(self, code: str) -> Person:
        return get_object_or_404(self.gallery.past_and_present(), code=code)

    def meeting(self) -> Meeting:
        return get_object_or_404(self.gallery.meetings.all(), pk=self.kwargs["pk"])

    def valid(self, kind: type[BaseSerializer[Any]]) -> Any:
        serializer = kind(data=self.request.data, partial=self.request.method == "PATCH")
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def query(self) -> Any:
        assert self.filters
        serializer = self.filters(data=self.request.query_params, context={"gallery": self.gallery})
        serializer.is_valid(raise_exception=True)
        return serializer.validated_data

    def within_days(self, periods: QuerySet[Any]) -> QuerySet[Any]:
        """Those that overlap the days that were asked for."""
        query = self.query()
        return periods.filter(last_day__gte=query["since"], first_day__lte=query["until"])


def checked(form: BaseForm) -> dict[str, Any]:
    """A page's form holds the rules, so they are the same for a program."""
    if not form.is_valid():
        raise exceptions.ValidationError({field: list(map(str, errors)) for field, errors in form.errors.items()})
    return form.cleaned_data


def described(**summaries: str) -> Any:
    return extend_schema_view(**{verb: extend_schema(summary=summary) for verb, summary in summaries.items()})
