"""A backup is a ZIP that holds the site as a SQLite database, whichever database the site runs on.

So a backup of any earlier release opens: the ordinary migrations bring it up to date.
"""

import itertools
import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.apps import apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.privacy import damage
from faceweb.privacy.decisions import (
    ERASURES_LOST,
    REFUSALS_LOST,
    Rows,
    ids_brought_back,
    read_decisions,
    redo_decisions,
)
from faceweb.privacy.salvage import salvage_decisions
from faceweb.privacy.scratch import scratch_folder
from faceweb.privacy.signals import backup_restored
from faceweb.runtime import database, schema

ENTRY = "faceweb.sqlite3"
ALIAS = "backup"
BATCH = 500
NOT_RESTORED = (
    "sessions.Session",
    "runtime.Heartbeat",
    "runtime.Submission",
    "enrolment.Draft",
    "enrolment.DraftPhoto",
    "enrolment.DraftFace",
    "api.Delivery",
)


def back_up(target: Path) -> None:
    """The file is checked first, and appears whole or not at all. Only its owner can read it."""
    with scratch_folder(target) as scratch:
        copy, zipped = scratch / ENTRY, scratch / "backup.zip"
        try:
            database.prepare()
            _copy_site(copy)
        except (DatabaseError, *damage.READ_ERRORS):
            if not _site_is_damaged():
                raise
            raise _not_saved(target) from None
        if not damage.is_sound(copy):
            raise _not_saved(target)
        # A database that was deleted or cut to nothing comes back as a sound, empty one.
        if not has_data() and _holds_data(target, scratch):
            raise RefusedError(f"This site is empty, and the backup in {target} is not, so it was not replaced.")
        _pack(copy, zipped)
        audit(None, AuditEntry.Action.EXPORT, "A backup was made.")
        zipped.replace(target)


def _site_is_damaged() -> bool:
    file = Path(connection.settings_dict["NAME"])
    return connection.vendor == "sqlite" and file.exists() and not damage.is_sound(file)


def _not_saved(target: Path) -> RefusedError:
    return RefusedError(
        f"The site's database is damaged, so nothing was saved and {target} was not changed. "
        "Bring the latest backup back with `faceweb restore FILE --overwrite`."
    )


def _copy_site(copy: Path) -> None:
    if connection.vendor == "sqlite":
        database.copy_sqlite(copy)
        return
    with _opened(copy), transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        schema.migrate(ALIAS)
        _copy_tables(DEFAULT_DB_ALIAS, ALIAS)


def _holds_data(backup: Path, scratch: Path) -> bool:
    try:
        with _opened(_unpacked(backup, scratch / "earlier.sqlite3")):
            return has_data(ALIAS)
    except (FileNotFoundError, RefusedError, DatabaseError):
        return False


def _pack(copy: Path, zipped: Path) -> None:
    zipped.touch(mode=0o600)
    with zipped.open("r+b") as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(copy, ENTRY)
        file.flush()
        os.fsync(file.fileno())  # Or a power cut just after the rename could leave neither backup.


def is_backup(path: Path) -> bool:
    """Or an empty file, which is as safe to overwrite."""
    return not path.stat().st_size or (zipfile.is_zipfile(path) and zipfile.Path(path, ENTRY).exists())


def has_data(alias: str = DEFAULT_DB_ALIAS) -> bool:
    return any(model._base_manager.using(alias).exists() for model in (User, Person, Gallery))


@dataclass(frozen=True)
class Restored:
    was_empty: bool = False
    was_damaged: bool = False
    lost: Sequence[str] = ()  # what may have been undone, in words for the administrator
    probably_erased: Sequence[str] = ()  # ids


def restore(source: Path, *, overwrite: bool) -> Restored:
    """Replace the site's data in one transaction. Erasures, refusals and revocations since the backup still hold."""
    with scratch_folder(settings.DATA_DIR / "restore") as scratch:
        is_damaged = _site_is_damaged()
        if is_damaged and not overwrite:
            raise RefusedError("This site's database is damaged. Add --overwrite to replace it.")
        if not is_damaged:
            database.prepare()
            if has_data() and not overwrite:
                raise RefusedError("This site already holds data. Add --overwrite to replace it.")
        with _opened(_unpacked(source, scratch / ENTRY)):
            _check_and_migrate(source)
            restored = _replace_damaged(scratch) if is_damaged else _replace_sound()
    database.scrub()
    return restored


def _replace_sound() -> Restored:
    with transaction.atomic():
        was_empty = not has_data() and not AuditEntry.objects.exists()
        _replace_rows(read_decisions(), "A backup was restored.")
    return Restored(was_empty=was_empty)


def _replace_damaged(scratch: Path) -> Restored:
    """The site is rebuilt in a new file, which takes the damaged one's place only when it is complete."""
    file, rebuilt = Path(connection.settings_dict["NAME"]), scratch / "rebuilt.sqlite3"
    connection.close()
    with _opened(rebuilt, DEFAULT_DB_ALIAS, settings.SQLITE["OPTIONS"]):
        schema.migrate()
        with damage.overwriting(file, rebuilt, scratch) as remains, transaction.atomic():
            decisions, lost = salvage_decisions(remains)
            outcome = "Some later decisions were lost." if lost else "All later decisions were kept."
            _replace_rows(decisions, f"A backup was restored over a damaged database. {outcome}")
            can_compare = ERASURES_LOST in lost and REFUSALS_LOST not in lost  # The list of people was read whole.
            probably_erased = ids_brought_back(decisions) if can_compare else []
    return Restored(was_damaged=True, lost=lost, probably_erased=probably_erased)


def _replace_rows(decisions: Rows, audit_detail: str) -> None:
    _copy_tables(ALIAS, DEFAULT_DB_ALIAS)
    ContentType.objects.clear_cache()
    redo_decisions(decisions)
    backup_restored.send(None)
    audit(None, AuditEntry.Action.RESTORE, audit_detail)


def _unusable(source: Path) -> RefusedError:
    return RefusedError(f"{source} is damaged, or it is not a FaceWeb backup. Nothing was changed.")


def _unpacked(source: Path, target: Path) -> Path:
    try:
        with zipfile.ZipFile(source) as archive, archive.open(ENTRY) as packed, target.open("wb") as copy:
            shutil.copyfileobj(packed, copy)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError, RuntimeError, ValueError):
        raise _unusable(source) from None
    return target


@contextmanager
def _opened(path: Path, alias: str = ALIAS, options: object = None) -> Iterator[None]:
    """Within the block, this alias is that SQLite file."""
    described = {"ENGINE": settings.SQLITE["ENGINE"], "NAME": path, "OPTIONS": options or {}}
    configured = connections.configure_settings({DEFAULT_DB_ALIAS: described})
    previous = connections[alias] if alias == DEFAULT_DB_ALIAS else None
    connections[alias] = DatabaseWrapper(configured[DEFAULT_DB_ALIAS], alias)
    try:
        yield
    finally:
        connections[alias].close()
        del connections[alias]
        if previous:
            connections[alias] = previous


def _check_and_migrate(source: Path) -> None:
    if not damage.is_sound(connections[ALIAS].settings_dict["NAME"]) and not _mended_by_reindexing():
        raise _unusable(source)
    loader = MigrationLoader(connections[ALIAS])
    if ("people", "0001_initial") not in loader.applied_migrations:
        raise _unusable(source)
    if any(key[0] in loader.migrated_apps and key not in loader.graph for key in loader.applied_migrations):
        raise RefusedError(f"{source} was made by a newer FaceWeb. Upgrade first. Nothing was changed.")
    schema.migrate(ALIAS)


def _mended_by_reindexing() -> bool:
    """Earlier releases saved without checking, and a backup with a stale index still has all of its rows."""
    path = connections[ALIAS].settings_dict["NAME"]
    with closing(sqlite3.connect(path)) as backup, suppress(*damage.READ_ERRORS):
        backup.execute("REINDEX")
    return damage.is_sound(path)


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
