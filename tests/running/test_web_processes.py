"""`serve --workers`: several web processes on one port and one SQLite file."""

import os
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import psutil
import pytest
import requests
from django.core.management import CommandError, call_command
from websockets.exceptions import ConnectionClosed

from faceweb.attendance.models import CheckIn, MarkChange
from faceweb.devices.models import Key
from faceweb.history.models import Sighting
from faceweb.privacy import erasure
from faceweb.runtime import machine
from faceweb.schedule import meetings
from tests import faces
from tests.conftest import on_the_test_database, trained
from tests.running.test_lan import ON_LOOPBACK, authority_of, trusting
from tests.running.test_serve import gone
from tests.running.test_uploads import MB, new_key, status_of
from tests.served import cameras, eventually

NOBODY, BOTH = faces.scene(), faces.scene(faces.head(1), faces.head(2))
MAX_CAMERAS, MAX_GUESTS, MAX_MB = 30, 3, 4
GB = 2**30
THREE_BY_DEFAULT = """
from faceweb.runtime import machine
machine.default_processes = lambda: 3
from faceweb.cli import main
main()
"""


def holder(site, link):
    """The id of the web process at the other end of a socket."""
    port = link.getsockname()[1]

    def holders():
        return [each.pid for each in site.web_processes() for end in each.net_connections() if port in end.raddr[1:]]

    return eventually(lambda: len(found := holders()) == 1 and found[0])


def link_to(site, process):
    def connect():
        link = socket.create_connection(("127.0.0.1", site.port), timeout=30)
        return link if holder(site, link) == process.pid else link.close()

    return eventually(connect)


@contextmanager
def camera_on_each(site, path, **options):
    with ExitStack() as stack:
        yield [
            stack.enter_context(site.camera(path, sock=link_to(site, process), **options))
            for process in site.web_processes()
        ]


def is_admitted(camera):
    with suppress(ConnectionClosed):
        return "faces" in camera.show(NOBODY)
    assert camera.socket.close_code == 4503
    return False


@pytest.fixture(scope="module")
def server(django_db_setup):
    limits = {"MAX_CAMERAS": MAX_CAMERAS, "MAX_GUESTS": MAX_GUESTS, "MAX_UPLOAD_MB": MAX_MB}
    with on_the_test_database(**{f"FACEWEB_{name}": str(limit) for name, limit in limits.items()}) as site:
        site.serve("--no-worker", workers=2)
        link_to(site, site.web_processes()[1]).close()
        yield site


def test_cameras_spread_evenly_among_idle_connections_and_their_limit_is_for_all(server, owner):
    with ExitStack() as stack:
        opened = []
        for _ in range(MAX_CAMERAS):
            assert stack.enter_context(requests.Session()).get(f"{server.url}/healthz").ok  # as a browser would
            opened.append(stack.enter_context(server.camera("galleries/physics", cookie=owner.cookie)))
        assert all(map(is_admitted, opened))
        on_first = sum(holder(server, camera.socket.socket) == server.server.pid for camera in opened)
        assert abs(on_first - MAX_CAMERAS / 2) <= 3
        with cameras(server, 4, "galleries/physics", cookie=owner.cookie) as further:
            assert not any(map(is_admitted, further))


def test_cameras_on_both_check_in_at_once_and_each_person_is_marked_once(server, gallery, ada, alan, owner):
    meeting = meetings.open_now(trained(gallery))
    with camera_on_each(server, f"meetings/{meeting.pk}", cookie=owner.cookie) as both, ThreadPoolExecutor() as pool:

        def until_both_are_marked(camera):
            eventually(lambda: [face.get("mark") for face in camera.show(BOTH)["faces"]] == ["present"] * 2)

        list(pool.map(until_both_are_marked, both))
    eventually(lambda: Sighting.objects.exclude(person=None).count() == 4)
    eventually(lambda: meeting.coverage.filter(ended=True).count() == 2)
    assert sorted(CheckIn.objects.values_list("person", flat=True)) == [ada.pk] * 2 + [alan.pk] * 2  # one a camera
    assert sorted(MarkChange.objects.values_list("person", flat=True)) == [ada.pk, alan.pk]


def test_an_erasure_and_a_revoked_key_reach_both(server, gallery, ada):
    key, scene = Key.issue(trained(gallery), "Tests", Key.Scope.IDENTIFY, None), faces.scene(faces.head(1))
    with camera_on_each(server, "galleries/physics", key=key) as both:
        assert [camera.wait_for(scene, "person") for camera in both] == ["Ada Lovelace"] * 2
        erasure.erase(ada, None)
        eventually(lambda: [face["person"] for camera in both for face in camera.show(scene)["faces"]] == [None] * 2)
        gallery.keys.get().revoke(None)
        for camera in both:
            with pytest.raises(ConnectionClosed, match="4403"):
                camera.socket.recv(30)


def test_a_stalled_sender_in_one_process_gives_way_to_an_upload_in_the_other(server, gallery):
    def begin(process, key, sent):
        link = stack.enter_context(link_to(server, process))
        head = f"GET /healthz HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_MB * MB}\r\n"
        link.sendall(f"{head}Authorization: {key['Authorization']}\r\n\r\n".encode() + bytes(sent))
        return link

    (first, second), greedy = server.web_processes(), new_key(gallery)
    with ExitStack() as stack:
        stalled = [begin(first, greedy, MAX_MB * MB - 1) for _ in range(3)]
        other = begin(second, new_key(gallery), MB)
        refused, _, _ = select.select(stalled, [], [], 30)
        assert [status_of(link) for link in refused] == [503]
        other.sendall(bytes((MAX_MB - 1) * MB))
        assert status_of(other) == 200


def test_a_process_that_dies_is_replaced_and_its_guests_places_are_free_again(server, transactional_db):
    def guests_on(process, count):
        return [stack.enter_context(server.camera("try", sock=link_to(server, process))) for _ in range(count)]

    first, second = server.web_processes()
    with ExitStack() as stack:
        assert all(map(is_admitted, guests_on(second, MAX_GUESTS)))
        assert not any(map(is_admitted, guests_on(first, 1)))
        second.kill()
        eventually(lambda: not second.is_running() or (gone([second]) and second.num_threads() == 1))
        assert requests.get(f"{server.url}/healthz", timeout=30).ok
        [replacement] = eventually(lambda: server.web_processes()[1:])
        assert all(map(is_admitted, guests_on(replacement, 1) + guests_on(first, MAX_GUESTS - 1)))
    assert server.log.read_text().count("FaceWeb is running") == 1


def test_a_rush_over_https_starts_a_third_process_and_none_outlives_a_killed_server(site):
    site.command[1:] = ["-c", THREE_BY_DEFAULT]
    site.environment["FACEWEB_MAX_GUESTS"] = "60"
    assert len(site.serve(*ON_LOOPBACK, workers=None).web_processes()) == 2
    connect = partial(site.camera, ssl=trusting(authority_of(site)), open_timeout=60)
    with ExitStack() as stack, ThreadPoolExecutor(60) as pool:
        opened = [stack.enter_context(each) for each in pool.map(connect, ["try"] * 60)]
        assert len({camera.socket.socket.getpeercert(binary_form=True) for camera in opened}) == 1
        processes = site.web_processes()
        shares = [sum(bool(end.raddr) for end in each.net_connections()) for each in processes]
        assert (len(shares), sum(shares), min(shares) >= 15) == (3, 60, True)
        site.server.kill()
        eventually(lambda: gone(processes))
    assert site.log.read_text() == site.output


@pytest.mark.parametrize(
    ("cores", "gigabytes", "files", "expected"),
    [
        (2, 24, {}, 2),
        (64, 256, {"cpu.max": "max 100000", "memory.max": "max", "cpu/cpu.cfs_quota_us": "-1"}, 8),
        (4, 1, {}, 1),
        (16, 64, {"cpu.max": "250000 100000"}, 3),
        (16, 64, {"system.slice/memory.max": 3 * GB, "system.slice/faceweb.service/memory.max": "max"}, 2),
        (16, 64, {"cpu/cpu.cfs_quota_us": 400000, "cpu/cpu.cfs_period_us": 100000}, 4),
        (16, 64, {"memory/memory.limit_in_bytes": 2 * GB}, 1),
    ],
)
def test_the_default_follows_cores_memory_and_cgroups(cores, gigabytes, files, expected, tmp_path, monkeypatch):
    for name, text in (files | {"own": "0::/system.slice/faceweb.service\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(text))
    memory = psutil.virtual_memory()._replace(total=gigabytes * GB)
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    assert machine.default_processes() == expected


def test_a_number_that_cannot_be_had_is_refused(transactional_db, monkeypatch):
    monkeypatch.setattr(machine, "CAN_SHARE_A_PORT", False)
    assert machine.default_processes() == 1
    for number, message in ((0, "between 1 and 64"), (65, "between 1 and 64"), (2, "only on Linux")):
        with pytest.raises(CommandError, match=message):
            call_command("serve", port=0, workers=number)
