"""The rows on which a camera's rights and its work depend, in a form that is cheap to read every second.

The ORM takes ten times longer to build a query than the database takes to run it. So each of these is built once, and
is run for all cameras together. Its rows are only compared with those of a second ago.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, cast

from django.contrib.sessions.models import Session
from django.db import connection
from django.db.models import DateTimeField, Expression, Model, OuterRef, QuerySet, Subquery, Value
from django.utils import timezone

from faceweb.accounts.models import User
from faceweb.attendance import self_service
from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery, Membership
from faceweb.recognisers.models import ModelVersion
from faceweb.schedule.models import Meeting

Rows = set[tuple[Any, ...]]


class _Clock(Expression):
    """Stands for the time at which a statement is run, by this process's clock as everywhere else."""

    def __init__(self, earlier: timedelta = timedelta()) -> None:
        super().__init__(DateTimeField())
        self.earlier = earlier

    def __sub__(self, earlier: Any) -> Any:
        return _Clock(self.earlier + earlier)

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


class Watch:
    """`rows` is given the time, and returns a `values_list` whose first column says whom or what a row is about."""

    def __init__(self, rows: Callable[[datetime], QuerySet[Any, Any]]) -> None:
        self._rows = rows

    @cached_property
    def _statement(self) -> tuple[str, tuple[Any, ...]]:
        query = self._rows(cast(datetime, _Clock())).order_by().query
        sql, parameters = query.sql_with_params()
        subject = connection.ops.quote_name(query.values_select[0])
        return f"SELECT * FROM ({sql}) watched WHERE watched.{subject} IN ", parameters

    def read(self, subjects: Collection[Any]) -> dict[Hashable, Rows]:
        (sql, parameters), now = self._statement, timezone.now()
        adapt = connection.ops.adapt_datetimefield_value
        values = [adapt(now - each.earlier) if isinstance(each, _Clock) else each for each in parameters]
        found: dict[Hashable, Rows] = {subject: set() for subject in subjects}
        with connection.cursor() as cursor:
            cursor.execute(f"{sql}({', '.join(['%s'] * len(subjects))})", [*values, *subjects])
            for row in cursor.fetchall():
                found[row[0]].add(row)
        return found


def _columns(model: type[Model], *, besides: Collection[str] = ()) -> list[str]:
    return [field.name for field in model._meta.fields if field.name not in besides]


def _keys(_: datetime) -> QuerySet[Any, Any]:
    columns = _columns(Key, besides=["digest", "last_heard"])
    return Key.objects.values_list("digest", *columns, "gallery__slug", "room__name")


def _galleries(_: datetime) -> QuerySet[Any, Any]:
    """A change to members, to their names or to their consent raises the gallery's revision."""
    model = Subquery(ModelVersion.objects.filter(gallery=OuterRef("pk"), in_use=True).order_by().values("uuid"))
    return Gallery.objects.values_list("slug", *_columns(Gallery, besides=["slug", "archived_periods"]), model)


def _meetings(meetings: QuerySet[Meeting], by: str) -> QuerySet[Any, Any]:
    """Without the results of judging, which no camera reads."""
    return meetings.values_list(by, *_columns(Meeting, besides=[by, "state", "held"]), "gallery__slug", "gallery__name")


def _roles(_: datetime) -> QuerySet[Any, Any]:
    staff = Gallery.staff.through.objects.values_list("user", "gallery", Value("staff"))
    assistants = Gallery.assistants.through.objects.values_list("user", "gallery", Value("assistant"))
    return staff.union(assistants, all=True)


def _memberships(_: datetime) -> QuerySet[Any, Any]:
    return Membership.objects.values_list("person__user", "person__consent", *_columns(Membership))


KEY = Watch(_keys)  # by digest
GALLERY = Watch(_galleries)  # by slug
SIGN_IN = Watch(lambda now: Session.objects.filter(expire_date__gt=now).values_list("session_key", "session_data"))
# The rest go by row number.
ACCOUNT = Watch(lambda _: User.objects.values_list(*_columns(User, besides=["last_login", "date_joined"])))
ROLES_OF_ACCOUNT = Watch(_roles)
MEMBERSHIPS_OF_ACCOUNT = Watch(_memberships)
MEETING = Watch(lambda _: _meetings(Meeting.objects.all(), "id"))
OPEN_IN_GALLERY = Watch(lambda now: _meetings(Meeting.objects.open_at(now), "gallery"))
SERVED_IN_GALLERY = Watch(lambda now: _meetings(self_service.to_serve(Meeting.objects.all(), now), "gallery"))
SERVED_IN_ROOM = Watch(lambda now: _meetings(self_service.to_serve(Meeting.objects.all(), now), "room"))
