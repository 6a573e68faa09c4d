"""Requests run in threads that last, and keep their database connections."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests
from django.db import connection, transaction

from faceweb.people.models import Person
from faceweb.privacy import erasure
from faceweb.runtime.handler import MAX_IDLE_THREADS
from tests.running.test_uploads import new_key
from tests.served import eventually

MANY = 5 * MAX_IDLE_THREADS


@pytest.fixture
def people(server, gallery):
    """Calls the API's list of members."""
    address, key = f"{server.url}/api/v1/galleries/physics/people/", new_key(gallery)
    return lambda verb, **options: requests.request(verb, address, headers=key, timeout=60, **options)


if connection.vendor == "sqlite":  # These lean on its one lock and its files.

    def test_requests_that_wait_hold_up_no_other_and_leave_few_threads(server, people):
        process = psutil.Process(server.server.pid)
        before = process.num_threads()
        with ThreadPoolExecutor(MANY) as pool:
            with transaction.atomic():
                waiting = [pool.submit(people, "POST", json={"name": f"Person {number}"}) for number in range(MANY)]
                eventually(lambda: process.num_threads() > MANY)
                assert people("GET").json()["results"] == []
                assert not any(each.done() for each in waiting)
            assert [each.result().status_code for each in waiting] == [201] * MANY
        eventually(lambda: process.num_threads() <= before + MAX_IDLE_THREADS)

    def test_a_kept_connection_does_not_keep_an_erased_name_in_the_files(server, people):
        def is_in_files():
            return subprocess.run(["grep", "-q", "Lovelace", *server.data.glob("faceweb.sqlite3*")]).returncode == 0

        people("POST", json={"name": "Ada Lovelace"})
        assert ("Lovelace" in people("GET").text, is_in_files()) == (True, True)
        assert any(file.path.endswith("faceweb.sqlite3") for file in psutil.Process(server.server.pid).open_files())
        erasure.erase(Person.objects.get(), None)
        assert ("Lovelace" in people("GET").text, is_in_files()) == (False, False)


def test_static_files_come_whole_in_part_or_not_again(server, settings):
    address, content = f"{server.url}/static/js/stage.js", (settings.RESOURCES / "static/js/stage.js").read_bytes()
    whole = requests.get(address)
    assert (whole.content, whole.headers["X-Content-Type-Options"]) == (content, "nosniff")
    assert whole.headers["Content-Type"].startswith("text/javascript")
    assert requests.get(address, headers={"Range": "bytes=3-9"}).content == content[3:10]
    assert requests.get(address, headers={"If-None-Match": whole.headers["ETag"]}).status_code == 304
    assert requests.head(address).headers["Content-Length"] == str(len(content))
