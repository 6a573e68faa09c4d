"""Bringing a database's tables up to date."""

from django.apps import apps
from django.core.management import call_command
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model


def migrate(alias: str = DEFAULT_DB_ALIAS) -> None:
    if not connections[alias].introspection.table_names():
        _create_tables(alias)
    call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)


def _create_tables(alias: str) -> None:
    """Straight from the models, since replaying every migration takes seconds. So no migration may seed rows."""
    models: list[type[Model]] = [MigrationRecorder.Migration, *apps.get_models()]
    with connections[alias].schema_editor() as editor:
        for model in models:
            if model._meta.can_migrate(alias):
                editor.create_model(model)
        record_all_migrations(alias)


def record_all_migrations(alias: str = DEFAULT_DB_ALIAS) -> None:
    recorder = MigrationRecorder(connections[alias])
    for app, name in MigrationLoader(None).disk_migrations:
        recorder.record_applied(app, name)
