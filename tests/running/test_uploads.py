"""Who may send a large body to the real `serve`, and what those who stall can do to others."""

import http.client
import select
import socket
import sqlite3
import sys
from contextlib import ExitStack, closing

import pytest
import requests
from django.contrib.sessions.models import Session
from django.utils import timezone

from faceweb.devices.models import Key
from tests import faces
from tests.conftest import on_the_test_database
from tests.running.office import Office
from tests.served import eventually

MB = 2**20
MAX_MB = 20
SLOW_LOOKUP = """
import pathlib, time
from django.contrib import auth
get_user = auth.get_user
def get_user_slowly(request):
    if request.session.session_key == "slow-to-look-up":
        pathlib.Path("asked").touch()
        while not pathlib.Path("answer").exists():
            time.sleep(0.05)
    return get_user(request)
auth.get_user = get_user_slowly
from faceweb.cli import main
main()
"""


@pytest.fixture(scope="module")
def server(django_db_setup):
    with on_the_test_database(FACEWEB_MAX_UPLOAD_MB=str(MAX_MB)) as site:
        yield site.serve("--no-worker")


@pytest.fixture
def begin():
    """Sends a request's head and the first bytes of its body, and leaves the socket open."""
    with ExitStack() as links:

        def send(site, headers, length, sent=0, path="/healthz"):
            link = links.enter_context(socket.create_connection(("127.0.0.1", site.port), timeout=30))
            lines = [f"GET {path} HTTP/1.1", "Host: localhost", f"Content-Length: {length}"]
            lines += [f"{name}: {value}" for name, value in headers.items()]
            link.sendall("\r\n".join([*lines, "", ""]).encode() + bytes(sent))
            return link

        yield send


def status_of(link):
    answer = http.client.HTTPResponse(link)
    answer.begin()
    return answer.status


def new_key(gallery):
    return {"Authorization": f"Bearer {Key.issue(gallery, 'Tests', Key.Scope.WRITE, None)}"}


def send(site, headers, body, path="/healthz"):
    return requests.get(site.url + path, data=body, headers=headers, timeout=60)


def in_chunks(size):
    return iter([bytes(MB // 4)] * (4 * size // MB) + [bytes(size % (MB // 4))])


def test_only_a_valid_key_or_sign_in_lifts_the_limit(server, gallery, owner, member, outsider, administrator):
    revoked = new_key(gallery)
    gallery.keys.get().revoke(None)
    Session.objects.filter(pk=member.session.session_key).update(expire_date=timezone.now())
    outsider.user.is_active = False
    outsider.user.save()
    administrator.user.set_password("changed since")
    administrator.user.save()
    cookies = ["sessionid=made-up-session", member.cookie, outsider.cookie, administrator.cookie]
    invalid = [{}, {"Authorization": "x"}, {"Authorization": "Bearer \xe9"}, revoked]
    for headers in invalid + [{"Cookie": cookie} for cookie in cookies]:
        assert send(server, headers, bytes(MB)).ok
        for body in (bytes(MB + 1), bytes(10 * MB), in_chunks(MB + 1), in_chunks(10 * MB)):
            answer = send(server, headers, body)
            assert (answer.status_code, "larger than 1 MB" in answer.text) == (413, True)
    for headers in (new_key(gallery), {"Cookie": owner.cookie}):
        for body in (bytes(MAX_MB * MB), in_chunks(MB + 1), in_chunks(MAX_MB * MB)):
            assert send(server, headers, body).ok
        for body in (bytes(MAX_MB * MB + 1), in_chunks(MAX_MB * MB + 1)):
            assert f"larger than {MAX_MB} MB" in send(server, headers, body).text


def test_a_large_photo_arrives_whole(server, gallery, ada):
    photo = faces.photo(1, 7).getvalue() + bytes(17 * MB)
    address = f"{server.url}/api/v1/galleries/physics/people/1815/photos/"
    assert requests.post(address, files={"photo": photo}, headers=new_key(gallery)).status_code == 201


def test_a_refusal_under_the_api_is_json(server, gallery):
    for headers, limit in (({"Authorization": "Bearer x"}, 1), (new_key(gallery), MAX_MB)):
        answer = send(server, headers, bytes(limit * MB + 1), "/api/v1/galleries/")
        error = answer.json()["error"]
        assert (answer.status_code, answer.headers["Content-Type"]) == (413, "application/json")
        assert (error["code"], error["fields"], f"{limit} MB" in error["message"]) == ("too_large", {}, True)


def test_a_refused_client_is_hung_up_on(server, transactional_db, begin):
    answer = begin(server, {}, 9 * MB).makefile("rb").read()
    assert answer.startswith(b"HTTP/1.1 413")


def test_stalled_uploads_reserve_nothing(server, gallery, begin):
    key = new_key(gallery)
    stalled = [begin(server, key, MAX_MB * MB, sent=MB) for _ in range(12)]
    assert send(server, key, bytes(MAX_MB * MB)).ok
    stalled[0].sendall(bytes((MAX_MB - 1) * MB))
    assert status_of(stalled[0]) == 200


def test_when_space_runs_out_whoever_takes_most_gives_way(server, gallery, owner, begin):
    slow = begin(server, {"Cookie": owner.cookie}, 3 * MB, sent=2 * MB)
    greedy = new_key(gallery)
    stalled = [begin(server, greedy, MAX_MB * MB, sent=(MAX_MB - 1) * MB) for _ in range(3)]
    assert send(server, new_key(gallery), bytes(MAX_MB * MB)).ok
    refused, _, _ = select.select(stalled, [], [], 30)
    assert [status_of(link) for link in refused] == [503]
    slow.sendall(bytes(MB))
    assert status_of(slow) == 200


def test_large_bodies_take_turns_and_every_turn_is_given_back(server, gallery, begin):
    key, size = new_key(gallery), 17 * MB
    for _ in range(4):
        begin(server, key, size, sent=size).close()
        upgrade = begin(server, key | {"Upgrade": "websocket"}, size, sent=size)
        assert status_of(upgrade) == 400
    assert [status_of(link) for link in [begin(server, key, size, sent=size) for _ in range(3)]] == [200] * 3


def test_others_are_served_while_a_credential_is_looked_up(site, begin):
    site.command = [sys.executable, "-c", SLOW_LOOKUP]
    waiting = begin(site.serve("--no-worker"), {"Cookie": "sessionid=slow-to-look-up"}, 2 * MB)
    eventually((site.data / "asked").exists)
    assert requests.get(f"{site.url}/healthz", timeout=30).ok
    (site.data / "answer").touch()
    assert status_of(waiting) == 413


def test_a_credential_that_cannot_be_checked_lifts_nothing(site):
    office = Office(site.serve("--no-worker"))
    with closing(sqlite3.connect(site.data / "faceweb.sqlite3")) as database:
        database.execute(f"ALTER TABLE {Key._meta.db_table} RENAME TO lost")
    answer = send(site, {"Authorization": f"Bearer {office.key}"}, bytes(2 * MB), "/api/v1/galleries/")
    assert (answer.status_code, answer.json()["error"]["code"]) == (503, "unavailable")
