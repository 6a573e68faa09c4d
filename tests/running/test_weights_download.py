"""Why the weights did not arrive, with a stand-in for the Hub on loopback."""

import http.server
import re
import threading

import pytest

from recognition.weights import SFACE, YUNET, MissingWeightsError
from tests.running.services import free_port
from tests.served import eventually

DOWNLOAD = """
from django.conf import settings
from recognition.weights import YUNET
YUNET.download(settings.WEIGHTS_DIR)
"""


@pytest.fixture
def hub():
    """Like the real one, it sends each download on to another host. That host answers with `status`."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if "?" not in self.path:
                self.send_response(302)
                self.send_header("Location", f"{server.files_at}{self.path}?signature=sesame")
                self.end_headers()
                return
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


def test_a_host_that_the_hub_redirects_to_and_that_cannot_be_reached_is_named_without_the_address(
    hub, tmp_path, monkeypatch
):
    hub.files_at = f"http://localhost:{free_port()}"
    monkeypatch.setenv("HF_ENDPOINT", hub.url)
    with pytest.raises(MissingWeightsError, match=r"the connection to localhost failed \(.*refused") as failure:
        YUNET.download(tmp_path)
    assert "sesame" not in str(failure.value)
