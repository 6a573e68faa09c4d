"""What the tests need in order to run side by side, and in the background."""

import signal

import pytest
from django.db import connection


def pytest_configure():
    """A shell starts background jobs with SIGINT ignored, and the commands that tests interrupt would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Each process has a data folder of its own, and a SQLite file must keep the name that `serve` looks for there."""
    if connection.vendor != "sqlite":
        request.getfixturevalue("django_db_modify_db_settings_parallel_suffix")
