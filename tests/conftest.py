import gc
import os
import signal
from contextlib import ExitStack
from datetime import date
from functools import cache
from unittest import mock
from urllib.parse import urlsplit

import pytest
from django.conf import settings
from django.db import connection
from django.test import Client, TransactionTestCase
from django.test.utils import setup_databases, teardown_databases

from faceweb.accounts.models import Role, User
from faceweb.enrolment import photos
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person
from faceweb.recognisers import jobs
from faceweb.runtime import schema
from tests import databases, faces
from tests.mail import MailServer
from tests.served import Site

PASSWORD = "correct horse battery"


def pytest_sessionfinish(session):
    """In CI, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def data():
    if not faces.DATA.is_dir():
        pytest.skip("Set FACEWEB_TEST_DATA to the folder of research data; see CONTRIBUTING.md.")
    return faces.DATA


@pytest.fixture
def weights():
    return faces.weights_folder() or pytest.skip("Run `faceweb serve` once, to fetch the weights of sface.")


def account(name, role):
    user = User(username=name, email=f"{name}@example.org")
    user.role = role
    user.set_password(PASSWORD)
    user.save()
    return user


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    client.user = user
    client.cookie = f"sessionid={client.session.session_key}"
    return client


@cache
def _shot(face, shot):
    return photos.shoot(faces.photo(face, shot))


def add_person(gallery, name, face=None, shots=range(1, 6), **fields):
    """With `face`, an ORL number, they consent and are enrolled."""
    person = Person.objects.create(name=name, **fields)
    gallery.memberships.create(person=person, since=date(2020, 1, 1))
    if face:
        person.record_consent(ConsentState.GIVEN, "Agreed.", None, Consent.How.STAFF)
        photos.enrol_shots(person, [(str(shot), _shot(face, shot)) for shot in shots], [], confirmed=True)
    return person


def trained(gallery):
    jobs.finish(gallery)
    return Gallery.objects.get(pk=gallery.pk)


@pytest.fixture
def gallery(transactional_db):
    return Gallery.objects.create(name="Physics")


@pytest.fixture
def ada(gallery):
    return add_person(gallery, "Ada Lovelace", face=1, code="1815", email="ada@example.org")


@pytest.fixture
def alan(gallery):
    return add_person(gallery, "Alan Turing", face=2, code="1912")


@pytest.fixture
def owner(gallery):
    """The gallery's own staff."""
    user = account("owner", Role.STAFF)
    gallery.staff.add(user)
    return signed_in(user)


@pytest.fixture
def outsider(transactional_db):
    """Another gallery's staff."""
    user = account("outsider", Role.STAFF)
    Gallery.objects.create(name="Chemistry").staff.add(user)
    return signed_in(user)


@pytest.fixture
def administrator(transactional_db):
    return signed_in(account("administrator", Role.ADMINISTRATOR))


@pytest.fixture
def member(ada):
    """Ada's own account."""
    ada.user = account("countess", Role.MEMBER)
    ada.save(update_fields=["user"])
    return signed_in(ada.user)


def on_the_test_database(**more):
    if url := os.environ.get("DATABASE_URL"):
        more["DATABASE_URL"] = urlsplit(url)._replace(path=connection.settings_dict["NAME"]).geturl()
    return Site(settings.DATA_DIR, **more)


@pytest.fixture(scope="module")
def server(django_db_setup):
    """The real `serve`, without a worker, on the database that the test itself writes to."""
    with on_the_test_database(FACEWEB_MAX_GUESTS="2") as site:
        yield site.serve("--no-worker")


def pytest_collection_finish():
    gc.freeze()  # What has been imported need not be searched for garbage.


def pytest_configure():
    """A shell starts background jobs with SIGINT ignored, and the commands that tests interrupt would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith("tests/site/") and {"db", "transactional_db"} & set(item.fixturenames):
            item.add_marker("database")


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_modify_db_settings, django_db_blocker, tmp_path_factory):
    """As pytest-django's, but it keeps a copy of the empty database."""
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(TransactionTestCase, "_fixture_teardown", databases.delete_all_rows))
        with django_db_blocker.unblock():
            created = setup_databases(verbosity=0, interactive=False, serialized_aliases=())
            schema.record_all_migrations()
            template = stack.enter_context(databases.Template.taken(tmp_path_factory.mktemp("template")))
        yield template
    with django_db_blocker.unblock():
        teardown_databases(created, verbosity=0)


@pytest.fixture(scope="session")
def template(django_db_setup):
    return django_db_setup


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    """Each process has a data folder of its own, and a SQLite file must keep the name that `serve` looks for there."""
    if connection.vendor != "sqlite":
        request.getfixturevalue("django_db_modify_db_settings_parallel_suffix")


@pytest.fixture
def mail_server(settings):
    """A real SMTP server on loopback, through which the site sends. It refuses addresses that begin with "refused"."""
    with MailServer() as server:
        settings.SENDS_EMAIL, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        yield server
