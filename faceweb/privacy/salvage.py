"""Reading decisions out of a damaged database, which may also be of an earlier release."""

import json
from datetime import UTC, datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from faceweb.privacy.damage import Remains
from faceweb.privacy.decisions import TABLES, Row, Rows, Table

FORMER_NAMES = {"devices_key": "galleries_key"}
# A database that has not had the migration never had the table, so nothing of it is lost.
ADDED_BY = {
    "enrolment_suppressedhash": ("enrolment", "0002_suppressed_hashes"),
    "people_learningconsent": ("people", "0004_learning"),
    "privacy_erasurerequest": ("privacy", "0002_erasure_requests"),
}


def salvage_decisions(remains: Remains) -> tuple[Rows, list[str]]:
    """The rows that can be read, and what to say of those that cannot."""
    found: Rows = {}
    lost = []
    for table in TABLES:
        name = _stored_name(table, remains)
        rows = [] if _never_had(name, remains) else [row and _decoded(table, row) for row in remains.rows(name)]
        found[table.model] = [row for row in rows if row]
        if None in rows and table.if_lost not in lost:
            lost.append(table.if_lost)
    return found, lost


def _stored_name(table: Table, remains: Remains) -> str:
    name = table.model._meta.db_table
    return name if remains.columns(name) else FORMER_NAMES.get(name, name)


def _never_had(name: str, remains: Remains) -> bool:
    if name not in ADDED_BY or remains.columns(name):
        return False
    return all(row and (row["app"], row["name"]) != ADDED_BY[name] for row in remains.rows("django_migrations"))


def _decoded(table: Table, stored: Row) -> Row | None:
    """None if a value is garbled."""
    fields = [field for field in table.model._meta.concrete_fields if field.attname in table.fields]
    try:
        return {field.attname: _value(field, stored[field.attname]) for field in fields}
    except (KeyError, TypeError, ValueError, ValidationError):
        return None


def _value(field: "models.Field[Any, Any]", stored: Any) -> Any:
    if stored is None:
        if not field.null:
            raise ValueError
        return None
    if isinstance(field, models.DateTimeField):
        return datetime.fromisoformat(stored).replace(tzinfo=UTC)
    if isinstance(field, models.JSONField):
        return list(json.loads(stored))
    if field.choices and stored not in dict(field.flatchoices):
        raise ValueError
    return field.to_python(stored)
