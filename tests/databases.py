"""Each test process makes the tables once, and its sites start from a copy."""

import shutil
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import IntegrityError, OperationalError, connection, transaction

from faceweb.runtime.database import copy_sqlite
from tests.postgresql import new_database
from tests.served import eventually


class Template:
    """The test database as it was before any test."""

    def __init__(self, file=None, name="template1"):
        self._file, self._name = file, name

    @classmethod
    @contextmanager
    def taken(cls, folder):
        if connection.vendor == "sqlite":
            file = folder / settings.DATABASES["default"]["NAME"].name
            copy_sqlite(file)
            yield cls(file=file)
            return
        connection.close()
        connection.close_pool()
        with new_database(connection.settings_dict["NAME"]) as url:
            yield cls(name=urlsplit(url).path.strip("/"))

    def data_folder(self, folder):
        """For a site on SQLite. While the tests run on PostgreSQL, it is left to migrate by itself."""
        folder.mkdir(mode=0o700)
        if self._file:
            shutil.copy(self._file, folder)
        return folder

    def postgresql(self):
        return new_database(self._name)


def delete_all_rows(_test_case):
    """In place of Django's flush, which truncates every table and then makes all permissions again."""
    kept = {Permission._meta.db_table, ContentType._meta.db_table}
    tables = set(connection.introspection.django_table_names(include_views=False)) - kept

    def delete():
        with suppress(IntegrityError, OperationalError):  # The server may still be writing what a camera saw.
            with transaction.atomic(), connection.cursor() as cursor:
                for table in sorted(tables):
                    cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
            return True

    eventually(delete)
