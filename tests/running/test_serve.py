import http.server
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests
from websockets.exceptions import ConnectionClosed, InvalidStatus

from faceweb.runtime import machine
from recognition.weights import SFACE, YUNET
from tests import faces
from tests.served import Site, eventually

PROJECT = Path(__file__).parents[2]


def gone(processes):
    return not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in processes)


def test_it_listens_on_loopback_keeps_its_secrets_private_and_leaves_no_process(new_site):
    new_site.serve(workers=None)
    eventually(lambda: requests.get(f"{new_site.url}/healthz").json() == {"ready": True, "worker": True})
    assert new_site.host == "127.0.0.1"
    assert [(new_site.data / name).stat().st_mode & 0o077 for name in ("secret-key", "faceweb.sqlite3")] == [0, 0]
    second = new_site.attempt("serve", "--port", new_site.port)
    assert (second.returncode, "is in use" in second.stderr) == (1, True)
    workers, web = new_site.workers(), new_site.web_processes()
    assert len(web) >= min(machine.default_processes(), 2)
    assert (len(workers), new_site.interrupt(), gone(workers + web)) == (1, 0, True)
    assert new_site.log.read_text() == new_site.output


def test_it_stops_in_the_middle_of_requests(site):
    def keep_asking():
        with suppress(requests.RequestException):
            while True:
                requests.get(site.url + "/sign-in/", timeout=5)

    site.serve("--no-worker")
    with ThreadPoolExecutor(12) as pool:
        for _ in range(12):
            pool.submit(keep_asking)
        for _ in range(3):
            requests.get(site.url + "/sign-in/")
        assert site.interrupt() == 0


def test_the_worker_does_not_outlive_a_killed_server(site):
    workers = eventually(site.serve().workers)
    site.server.kill()
    eventually(lambda: gone(workers))


def test_an_oversized_upload_is_refused_before_it_is_sent(site):
    with socket.create_connection(("127.0.0.1", site.serve().port), timeout=10) as link:
        link.sendall(b"POST /sign-in/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n")
        answer = link.recv(1000)
    assert answer.startswith(b"HTTP/1.1 413")
    assert b"larger than 1 MB" in answer


def test_it_stops_on_sigint_when_started_in_the_background(site):
    site.command = ["sh", "-c", 'trap "" INT; exec "$@"', "sh", *site.command]
    workers = eventually(site.serve().workers)
    with socket.create_connection(("127.0.0.1", site.port), timeout=10) as unfinished:
        unfinished.sendall(b"POST /sign-in/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000\r\n\r\n")
        assert requests.get(f"{site.url}/healthz").ok
        assert (site.interrupt(), gone(workers)) == (0, True)
    assert "Traceback" not in site.log.read_text()


def test_guests_are_capped_in_time_and_can_be_turned_away(site):
    site.environment["FACEWEB_GUEST_SECONDS"] = "1"
    with site.serve("--no-worker").camera("try") as camera, pytest.raises(ConnectionClosed, match="4408"):
        camera.socket.recv(20)
    site.interrupt()
    site.environment["FACEWEB_TRY_PAGE"] = "false"
    assert requests.get(f"{site.serve('--no-worker').url}/try/").status_code == 404
    with pytest.raises(InvalidStatus):
        site.camera("try")


@pytest.fixture
def hub():
    """A stand-in for the Hugging Face Hub on loopback. It answers once `open` is set."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            server.open.wait(60)
            self.send_response(200)
            self.send_header("Content-Length", str(len(server.files[self.path])))
            self.end_headers()
            self.wfile.write(server.files[self.path])

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.open = threading.Event()
        server.settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "FACEWEB_DOWNLOAD_WEIGHTS": "true"}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def on_the_hub(content):
    return {f"/{file.repository}/resolve/main/{file.name}": content(file) for file in (YUNET, SFACE)}


@pytest.mark.slow
def test_weights_arrive_in_the_background_and_open_cameras_move_to_sface(site, hub, weights, tmp_path):
    hub.files = on_the_hub(lambda file: (weights / file.name).read_bytes())
    site.environment |= hub.settings
    site.run(
        "import_photos", faces.folder_of(tmp_path / "people", {"Ada": 1}), "--gallery", "Physics", "--consent", "Yes"
    )
    ada = faces.scene(faces.head(1))
    with site.serve().camera("galleries/physics", key=site.run("create_key", "--gallery", "Physics")) as camera:
        assert camera.show(ada)["method"] == "builtin"
        hub.open.set()
        eventually(lambda: camera.show(ada)["method"] == "sface", 60)
        assert camera.wait_for(ada, "person") == "Ada"


def test_weights_with_the_wrong_hash_are_not_kept(site, hub):
    hub.files = on_the_hub(lambda file: b"something else")
    hub.open.set()
    site.environment |= hub.settings
    site.serve("--no-worker")
    eventually(lambda: "wrong checksum" in site.log.read_text())
    assert list(site.data.glob("weights/*")) == []


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.slow
def test_installed_outside_the_checkout_it_serves_pages_static_files_and_assets(source, tmp_path):
    def uv(*words):
        subprocess.run([os.environ.get("UV", "uv"), "--quiet", *words], check=True, cwd=PROJECT)

    if source == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path)
    package = next(tmp_path.glob("*.whl")) if source == "wheel" else f"git+{PROJECT.as_uri()}"
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv("pip", "install", "--no-compile-bytecode", "--python", tmp_path / "venv", package)
    with Site(tmp_path / "data", [str(tmp_path / "venv/bin/faceweb")], DATABASE_URL="", PYTHONPATH="") as site:
        site.serve("--no-worker")
        for path in ("/try/", "/static/js/stage.js", "/static/admin/css/base.css", "/static/django_htmx/htmx-2.min.js"):
            assert requests.get(site.url + path).status_code == 200
        with site.camera("try") as camera:
            assert camera.show(faces.scene(faces.astronaut()))["faces"]
