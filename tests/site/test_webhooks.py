"""Messages go only to receivers that these tests start on loopback. Other addresses meet only mocks."""

import json
import os
import re
import socket
import subprocess
import sys
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address
from pathlib import Path
from unittest import mock

import psutil
import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from faceweb.api import tasks
from faceweb.api.models import Delivery, Event, Problem, Webhook
from faceweb.api.webhooks import addresses, messages, sending, transport
from faceweb.attendance import decisions
from faceweb.celery import broker_channel, queue_length
from faceweb.galleries.models import Gallery
from faceweb.privacy import backups
from faceweb.privacy.erasure import erase
from faceweb.schedule import meetings
from tests.served import eventually
from tests.site.records import consenting

BOTH = [Event.MARK_CHANGED, Event.MEETING_CLOSED]


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append((self.headers, json.loads(body)))
        if self.path == "/slow":  # Each byte comes in good time, and the answer never ends.
            self.wfile.write(b"HTTP/1.1 200 OK\r\nSlow: ")
            while not self.server.done.wait(0.05):
                self.wfile.write(b"x")
            return
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", str(2**40))
        self.end_headers()


@pytest.fixture
def receiver(settings):
    settings.WEBHOOKS_ALLOW_PRIVATE = True
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.status, server.done = [], 200, threading.Event()
        server.handle_error = lambda *_: None  # The sender hangs up without reading.
        server.url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.done.set()
        server.shutdown()


@pytest.fixture
def webhook(transactional_db, receiver):
    return Webhook.objects.create(url=receiver.url, events=BOTH)


@pytest.fixture
def grace(gallery):
    return consenting("Grace", gallery)


@pytest.fixture
def meeting(gallery):
    return meetings.open_now(gallery)


def mark(meeting, person, status="present"):
    decisions.decide(meeting, [person.pk], status, None, "")


def test_marks_and_the_closing_are_sent_in_order(webhook, receiver, gallery, grace, meeting, owner):
    consenting("Edsger", gallery)
    mark(meeting, grace, "late")
    decisions.clear(meeting, [grace.pk], owner.user)
    mark(meeting, grace)
    meetings.close(meeting, None)
    assert receiver.received == []
    tasks.deliver(webhook.pk)
    tasks.deliver(webhook.pk)
    *marks, closed = (body for _, body in receiver.received)
    told = [(each["data"]["person_id"], (each["data"]["mark"] or {}).get("status")) for each in marks]
    assert told == [("grace", "late"), ("grace", None), ("grace", "present"), ("edsger", "absent")]
    assert (closed["type"], closed["data"]["gallery"]) == ("meeting.closed", "physics")
    assert (closed["data"]["meeting"]["id"], closed["data"]["meeting"]["phase"]) == (meeting.pk, "closed")


def test_a_webhook_hears_only_of_its_gallery_and_events_and_nothing_while_paused(receiver, gallery, grace, meeting):
    chemistry = Gallery.objects.create(name="Chemistry")
    Webhook.objects.create(url=receiver.url, events=BOTH, gallery=chemistry)
    Webhook.objects.create(url=receiver.url, events=BOTH, paused=True)
    own = Webhook.objects.create(url=receiver.url, events=[Event.MEETING_CLOSED], gallery=gallery)
    mark(meeting, grace)
    meetings.close(meeting, None)
    assert list(Delivery.objects.values_list("webhook", "event")) == [(own.pk, "meeting.closed")]


def test_a_change_that_is_rolled_back_leaves_no_message(webhook, grace, meeting):
    with transaction.atomic():
        mark(meeting, grace)
        assert Delivery.objects.count() == 1
        transaction.set_rollback(True)
    assert Delivery.objects.count() == 0


def test_with_no_webhook_a_mark_costs_one_query_more(grace, meeting):
    with CaptureQueriesContext(connection) as queries:
        mark(meeting, grace)
    assert sum('"api_' in query["sql"] for query in queries) == 1


def test_the_sweep_hands_a_webhook_to_the_worker_once_and_again_if_the_broker_lost_it(webhook):
    messages.queue_test(webhook)
    messages.queue_test(webhook)
    for _ in range(2):
        with broker_channel() as channel:
            channel.queue_purge("celery")
        tasks.sweep()
        tasks.sweep()
        assert queue_length() == 1


def test_retries_back_off_keep_their_id_and_end(webhook, receiver, administrator, time_machine):
    receiver.status = 500
    messages.queue_test(webhook)
    for attempts, delay in enumerate([*sending.RETRY_DELAYS, timedelta(days=1)], 1):
        time_machine.move_to(timezone.now(), tick=False)
        tasks.deliver(webhook.pk)
        time_machine.shift(delay - timedelta(seconds=1))
        tasks.deliver(webhook.pk)
        assert len(receiver.received) == attempts
        time_machine.shift(1)
    assert Delivery.objects.values_list("state", "status").get() == ("failed", 500)
    assert "1 message not delivered" in administrator.get("/webhooks/").text
    receiver.status = 204
    administrator.post(webhook.get_absolute_url(), {"action": "retry"})
    tasks.deliver(webhook.pk)
    assert Delivery.objects.values_list("state", "problem").get() == ("sent", "")
    assert len({headers["webhook-id"] for headers, _ in receiver.received}) == 1


@pytest.mark.parametrize("wait", [sending.RETRY_DELAYS[0], timedelta(days=-10)])
def test_a_message_outlasts_a_dying_worker_and_a_clock_that_is_set_back(webhook, receiver, time_machine, wait):
    messages.queue_test(webhook)
    with mock.patch.object(transport, "post", side_effect=SystemExit), pytest.raises(SystemExit):
        tasks.deliver(webhook.pk)
    time_machine.move_to(timezone.now() + wait)
    tasks.deliver(webhook.pk)
    assert Delivery.objects.get().state == "sent"


def test_a_slow_receiver_gets_one_short_try_for_all_its_messages(webhook, receiver, monkeypatch):
    monkeypatch.setattr(transport, "MAX_SECONDS", 0.5)
    Webhook.objects.update(url=receiver.url + "slow")
    for _ in range(3):
        messages.queue_test(webhook)
    with mock.patch.object(transport, "post", wraps=transport.post) as post:
        tasks.deliver(webhook.pk)
    assert post.call_count == 1
    assert list(Delivery.objects.values_list("state", "attempts", "problem")) == [("queued", 1, "timeout")] * 3


def test_a_redirect_is_not_followed(receiver):
    receiver.status = 307
    assert transport.post(receiver.url, {}, b"{}") == transport.Outcome(307, Problem.REDIRECT)
    assert len(receiver.received) == 1


def test_loopback_is_refused_by_default(receiver, settings):
    settings.WEBHOOKS_ALLOW_PRIVATE = False
    assert transport.post(receiver.url, {}, b"{}").problem == Problem.PRIVATE
    assert receiver.received == []


def test_only_global_addresses_are_public():
    refused = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.16.0.1 192.168.1.1 198.18.0.1 224.0.0.1
        255.255.255.255 :: ::1 ::10.1.2.3 ::ffff:10.1.2.3 ::ffff:127.0.0.1 64:ff9b::10.1.2.3 64:ff9b:1::1 2001::1
        2001:db8::1 2002:a01:203::1 fc00::1 fe80::1 fe80::1%eth0 fec0::1 ff0e::1"""
    assert [each for each in refused.split() if addresses.is_public(ip_address(each))] == []
    public = ("93.184.215.14", "::ffff:93.184.215.14", "64:ff9b::93.184.215.14", "2606:2800::1")
    assert all(addresses.is_public(ip_address(each)) for each in public)


def resolved(*hosts):
    return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (host, 0)) for host in hosts]


def test_a_name_with_any_private_address_is_refused_before_connecting():
    with (
        mock.patch("socket.getaddrinfo", return_value=resolved("93.184.215.14", "10.1.2.3")),
        mock.patch("socket.socket.connect", side_effect=AssertionError) as connect,
    ):
        assert transport.post("http://receiver.test/", {}, b"{}").problem == Problem.PRIVATE
    connect.assert_not_called()


def test_a_name_is_looked_up_once_and_no_proxy_is_used(receiver, monkeypatch):
    """So the address that was checked is the one that is connected to."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        with mock.patch("socket.getaddrinfo", side_effect=[resolved("127.0.0.1"), socket.gaierror]) as look_up:
            assert transport.post(f"http://receiver.test:{receiver.server_port}/", {}, b"{}").status == 200
    assert look_up.call_count == 1
    assert receiver.received[0][0]["Host"] == f"receiver.test:{receiver.server_port}"


def test_erasure_and_pruning_reach_the_log(webhook, gallery, grace, meeting, time_machine):
    mark(meeting, grace)
    mark(meeting, consenting("Edsger", gallery))
    assert Delivery.objects.filter(body__contains="Grace").exists()
    erase(grace, None)
    tasks.prune()
    assert [json.loads(each.body)["data"]["person_id"] for each in Delivery.objects.all()] == ["edsger"]
    time_machine.move_to(timezone.now() + Delivery.LIFETIME)
    tasks.prune()
    assert not Delivery.objects.exists()


def test_a_restore_pauses_webhooks_and_repeats_no_message(webhook, gallery, tmp_path, django_db_blocker):
    messages.queue_test(webhook)
    with django_db_blocker.unblock():
        backups.back_up(tmp_path / "site.backup")
        backups.restore(tmp_path / "site.backup", overwrite=True)
    assert Webhook.objects.values_list("secret", "paused").get() == (webhook.secret, True)
    assert not Delivery.objects.exists()


def test_only_administrators_manage_webhooks(administrator, owner, receiver):
    fields = {"url": receiver.url, "events": BOTH}
    assert owner.post("/webhooks/", fields).status_code == 403
    page = administrator.post("/webhooks/", fields, follow=True)
    webhook = Webhook.objects.get()
    assert webhook.secret in page.text
    assert owner.get(webhook.get_absolute_url()).status_code == 403
    for action in ("test", "pause"):
        administrator.post(webhook.get_absolute_url(), {"action": action})
    tasks.deliver(webhook.pk)
    assert receiver.received == []
    administrator.post(webhook.get_absolute_url(), {"action": "resume"})
    tasks.deliver(webhook.pk)
    assert "Delivered" in administrator.get(webhook.get_absolute_url()).text
    administrator.post(webhook.get_absolute_url(), {"action": "remove"})
    assert not Webhook.objects.exists()


def test_the_form_explains_an_address_that_cannot_work(administrator):
    malformed = ("ftp://a.test/", "a.test/hook", "http://", "http://a.test:99999/", "http://[::1/")
    private = ("http://localhost/", "http://127.0.0.1/", "http://[::ffff:127.0.0.1]/")
    for urls, advice in ((malformed, "Enter a whole address"), (private, "is not public")):
        for url in urls:
            assert advice in administrator.post("/webhooks/", {"url": url, "events": BOTH}).text, url


def test_the_receiver_in_the_docs_accepts_only_the_right_secret(webhook):
    docs = (Path(__file__).parents[2] / "docs/api.md").read_text()
    code = re.findall(r"```python\n(.*?)```", docs, re.DOTALL)[-1].replace("9000", "0")
    environment = os.environ | {"SECRET": webhook.secret}
    with subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True) as example:
        try:
            links = psutil.Process(example.pid).net_connections
            [port] = eventually(lambda: [each.laddr.port for each in links() if each.status == psutil.CONN_LISTEN])
            Webhook.objects.update(url=f"http://127.0.0.1:{port}/")
            for each in (webhook, Webhook.objects.create(url=f"http://127.0.0.1:{port}/")):
                messages.queue_test(each)
                tasks.deliver(each.pk)
        finally:
            example.terminate()
        assert example.stdout.read() == "test\n"
    assert list(Delivery.objects.order_by("pk").values_list("status", flat=True)) == [204, 401]
