"""Connections to real servers: Redis over TLS, and a PostgreSQL that restarts."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests import faces
from tests.running.office import Office
from tests.running.services import PostgreSQL, Redis
from tests.served import Site, eventually


def test_a_wrong_address_stops_a_command_and_its_password_is_not_printed(site):
    for name, scheme in (("EMAIL_URL", "smtp"), ("DATABASE_URL", "postgres"), ("REDIS_URL", "redis")):
        done = Site(site.data, **{name: f"{scheme}://me:open#sesame/now@127.0.0.1"}).attempt("check")
        assert (done.returncode, done.stderr.startswith(f"{name} must be")) == (1, True)
        assert "sesame" not in done.stderr + done.stdout


@pytest.mark.servers
def test_the_certificate_and_the_name_of_redis_are_verified(site, tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Redis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    redis = Redis(tls=(certificate, key))

    def connect(host, query=""):
        site.environment["REDIS_URL"] = f"rediss://{host}:{redis.port}{query}"
        done = site.attempt("shell", "-v0", "-c", "from faceweb.celery import queue_length; print(queue_length())")
        return done.stdout.strip() or done.stderr

    redis.start()
    try:
        assert "certificate verify failed" in connect("127.0.0.1")
        assert connect("127.0.0.1", f"?ssl_ca_certs={certificate}") == "0"
        assert "Hostname mismatch" in connect("localhost", f"?ssl_ca_certs={certificate}")
    finally:
        redis.stop()


@pytest.mark.servers
def test_the_first_request_and_socket_after_postgresql_restarts_work(tmp_path):
    def open_camera():
        with office.camera() as camera:
            assert camera.show(faces.scene(faces.head(1)))["faces"]

    with PostgreSQL() as server, Site(tmp_path / "data", DATABASE_URL=server.url, REDIS_URL="") as site:
        office = Office(site.serve("--no-worker"))
        open_camera()
        # Requests that wait for a lock fill the pool. Its own check would then run out of time on the dead ones.
        with ThreadPoolExecutor(15) as pool, server.connect() as holder, server.connect(autocommit=True) as watcher:
            holder.execute("LOCK runtime_heartbeat")
            for _ in range(15):
                pool.submit(office.health)
            eventually(lambda: watcher.execute("SELECT count(*) >= 15 FROM pg_locks WHERE NOT granted").fetchone()[0])
            holder.rollback()
        server.restart()
        assert requests.get(f"{site.url}/healthz").status_code == 200
        open_camera()
