"""A backup is a ZIP that holds the site as a SQLite database, whichever database the site runs on.

So a backup of any earlier release opens: the ordinary migrations bring it up to date.
"""

import itertools
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.privacy.decisions import decisions_kept
from faceweb.runtime import database

ENTRY = "faceweb.sqlite3"
ALIAS = "backup"
BATCH = 500
NOT_RESTORED = ("sessions.Session", "runtime.Heartbeat", "enrolment.Draft", "enrolment.DraftPhoto")


def back_up(target: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    audit(None, AuditEntry.Action.EXPORT, "A backup was made.")
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        copy, zipped = Path(scratch, ENTRY), Path(scratch, "backup.zip")
        if connection.vendor == "sqlite":
            database.copy_sqlite(copy)
        else:
            with _opened(copy), transaction.atomic(), connection.cursor() as cursor:
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                _migrate()
                _copy_tables(DEFAULT_DB_ALIAS, ALIAS)
        zipped.touch(mode=0o600)
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(copy, ENTRY)
        zipped.replace(target)


def is_backup(path: Path) -> bool:
    """Or an empty file, which is as safe to overwrite."""
    return not path.stat().st_size or (zipfile.is_zipfile(path) and zipfile.Path(path, ENTRY).exists())


def has_data() -> bool:
    return User.objects.exists() or Person.objects.exists() or Gallery.objects.exists()


def restore(source: Path) -> None:
    """Replace the site's data in one transaction. Erasures, refusals and revocations since the backup still hold."""
    with tempfile.TemporaryDirectory() as scratch, _opened(_unpacked(source, Path(scratch))):
        _check(source)
        _migrate()
        with transaction.atomic(), decisions_kept():
            _copy_tables(ALIAS, DEFAULT_DB_ALIAS)
            ContentType.objects.clear_cache()
        audit(None, AuditEntry.Action.RESTORE, "A backup was restored.")
    database.scrub()


def _unpacked(source: Path, folder: Path) -> Path:
    try:
        with zipfile.ZipFile(source) as archive, archive.open(ENTRY) as packed, (folder / ENTRY).open("wb") as copy:
            shutil.copyfileobj(packed, copy)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError, RuntimeError, ValueError):
        raise RefusedError(f"{source} is damaged, or it is not a FaceWeb backup. Nothing was changed.") from None
    return folder / ENTRY


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    configured = connections.configure_settings({DEFAULT_DB_ALIAS: {"ENGINE": settings.SQLITE["ENGINE"], "NAME": path}})
    connections[ALIAS] = DatabaseWrapper(configured[DEFAULT_DB_ALIAS], ALIAS)
    try:
        yield
    finally:
        connections[ALIAS].close()
        del connections[ALIAS]


def _check(source: Path) -> None:
    try:
        with connections[ALIAS].cursor() as cursor:
            sound = cursor.execute("PRAGMA quick_check").fetchone() == ("ok",)
        loader = MigrationLoader(connections[ALIAS])
    except DatabaseError:
        sound = False
    if not sound or ("people", "0001_initial") not in loader.applied_migrations:
        raise RefusedError(f"{source} is damaged, or it is not a FaceWeb backup. Nothing was changed.")
    if any(key[0] in loader.migrated_apps and key not in loader.graph for key in loader.applied_migrations):
        raise RefusedError(f"{source} was made by a newer FaceWeb. Upgrade first. Nothing was changed.")


def _migrate() -> None:
    call_command("migrate", database=ALIAS, verbosity=0, interactive=False, skip_checks=True)


def _copy_tables(source: str, target: str) -> None:
    """Row by row and beneath the models, so that no signal fires. Foreign keys are checked at the commit."""
    models: list[type[Model]] = apps.get_models(include_auto_created=True)
    into = connections[target]
    with transaction.atomic(using=target), into.cursor() as cursor:
        for model in models:
            cursor.execute(f"DELETE FROM {into.ops.quote_name(model._meta.db_table)}")
        for model in (model for model in models if model._meta.label not in NOT_RESTORED):
            fields = model._meta.concrete_fields
            columns = ", ".join(into.ops.quote_name(str(field.column)) for field in fields)
            places = ", ".join(["%s"] * len(fields))
            insert = f"INSERT INTO {into.ops.quote_name(model._meta.db_table)} ({columns}) VALUES ({places})"
            rows = _rows(model, source, target)
            while batch := list(itertools.islice(rows, BATCH)):
                cursor.executemany(insert, batch)
        for statement in into.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _rows(model: type[Model], source: str, target: str) -> Iterator[Sequence[Any]]:
    """A table's rows as the target stores them. Between two SQLite files they need no conversion."""
    fields, into = model._meta.concrete_fields, connections[target]
    rows = model._base_manager.using(source).order_by().values_list(*(field.attname for field in fields))
    if connections[source].vendor == into.vendor:
        with closing(sqlite3.connect(connections[source].settings_dict["NAME"])) as plain:
            yield from plain.execute(str(rows.query))
    else:
        for row in rows.iterator(BATCH):
            yield [field.get_db_prep_save(value, into) for field, value in zip(fields, row, strict=True)]
