"""Why the weights did not arrive, with a stand-in for the Hub on loopback."""

import http.server
import re
import threading

import pytest

from recognition.weights import SFACE, YUNET
from tests.running.services import free_port
from tests.served import eventually

DOWNLOAD = """
import time
from django.conf import settings
from recognition.weights import YUNET
time.sleep = lambda seconds: None  # The Hub's client would spend 23 seconds on retries of its own.
YUNET.download(settings.WEIGHTS_DIR)
"""


@pytest.fixture
def hub():
    """Like the real one, it sends each download on to another host. That host answers with `status`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(302)
            self.send_header("Location", f"{server.files_at}{self.path}?signature=sesame")
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("X-Linked-ETag", '"1"')
            self.send_header("X-Linked-Size", str(len(server.content(self.path))))
            self.end_headers()

        def do_GET(self):
            content = server.content(self.path.partition("?")[0]) if server.status == 200 else b"Blocked"
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.files_at = f"http://127.0.0.1:{server.server_port}", f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_blocked_host_is_named_and_the_download_is_soon_tried_again(site, hub, weights):
    hub.status, hub.content = 403, lambda path: (weights / path.rpartition("/")[2]).read_bytes()
    site.environment |= {"HF_ENDPOINT": hub.url, "FACEWEB_DOWNLOAD_WEIGHTS": "true"}
    site.serve("--no-worker")
    eventually(lambda: "localhost answered with HTTP 403" in site.log.read_text())
    hub.status = 200
    eventually(lambda: YUNET.is_in(site.data / "weights") and SFACE.is_in(site.data / "weights"))
    assert "sesame" not in site.log.read_text()


def test_a_hub_that_cannot_be_reached_is_named_with_the_cause(site):
    site.environment["HF_ENDPOINT"] = f"http://127.0.0.1:{free_port()}"
    last_line = site.attempt("shell", "-v0", "-c", DOWNLOAD).stderr.splitlines()[-1]
    assert re.search(r"the connection to 127.0.0.1 failed \(.*refused", last_line)
