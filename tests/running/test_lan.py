"""`serve --lan` and its certificate authority. The machine's addresses are made up; all traffic stays on loopback."""

import hashlib
import http.client
import http.server
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
import requests
import time_machine
from playwright.sync_api import Error, expect

from faceweb.core.addresses import Network
from faceweb.runtime import lan
from faceweb.runtime.authority import Authority, KeyPair
from faceweb.runtime.https import Https
from tests import faces
from tests.running.office import Office
from tests.running.steps import clip, press
from tests.served import eventually

ON_LOOPBACK = ("--lan", "--no-worker", "--host", "127.0.0.1")
ADDRESSES_FROM_A_FILE = """
import pathlib
from faceweb.runtime import lan
lan.addresses = lambda: [*pathlib.Path("addresses").read_text().split(), "127.0.0.1"]
from faceweb.cli import main
main()
"""


def authority_of(site):
    return Authority.from_pem((site.data / "authority.pem").read_text())


def trusting(authority):
    context = ssl.create_default_context(cadata=authority.public_pem)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    return context


def get(site, authority, host, path="/sign-in/"):
    """As a device that has installed `authority` and reaches the site as `host`. None if it would be warned."""
    with socket.create_connection(("127.0.0.1", site.port), timeout=30) as plain:
        try:
            secure = trusting(authority).wrap_socket(plain, server_hostname=host)
        except ssl.SSLCertVerificationError:
            return None
        with closing(http.client.HTTPConnection(host, site.port)) as link:
            link.sock = secure
            link.request("GET", path)
            return link.getresponse()


@contextmanager
def impostor(pair, folder):
    """A server on loopback that shows this certificate. Yields its port."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"Hello")

    (folder / "impostor.pem").write_text(pair.private_pem)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "impostor.pem")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def home_that_trusts(certificate_file, home):
    if not shutil.which("certutil"):
        pytest.skip("Install certutil, from libnss3-tools.")
    store = home / ".pki/nssdb"
    store.mkdir(parents=True)
    for words in (["-N", "--empty-password"], ["-A", "-n", "FaceWeb", "-t", "C,,", "-i", certificate_file]):
        subprocess.run(["certutil", "-d", f"sql:{store}", *words], check=True)
    return home


def test_it_keeps_its_certificates_and_prints_the_fingerprint(site):
    served = set()
    for _ in range(2):
        authority = authority_of(site.serve(*ON_LOOPBACK))
        served.add(ssl.get_server_certificate(("127.0.0.1", site.port)))
        assert "Secure" in get(site, authority, "localhost").headers["Set-Cookie"]
        with site.camera("try", ssl=trusting(authority)) as camera:
            assert camera.show(faces.scene(faces.astronaut()))["faces"]
        site.interrupt()
    fingerprint = hashlib.sha256(ssl.PEM_cert_to_DER_cert(authority.public_pem)).digest().hex(":").upper()
    assert [fingerprint in log.read_text() for log in site.data.glob("*.log")] == [True, True]
    assert (len(served), "█" in site.output) == (1, True)
    assert [file.stat().st_mode & 0o077 for file in site.data.glob("*.pem")] == [0, 0]


@pytest.mark.slow
def test_a_device_installs_it_once_and_chromium_then_needs_no_exception(site, browse, tmp_path):
    site.serve(*ON_LOOPBACK)
    address = f"https://127.0.0.1:{site.port}"
    with pytest.raises(Error, match="ERR_CERT_AUTHORITY_INVALID"):
        browse(home=tmp_path).goto(address)

    past_the_warning = browse()
    past_the_warning.goto(f"{address}/certificate/")
    assert past_the_warning.locator("#fingerprint").inner_text() in site.output
    with past_the_warning.expect_download() as download:
        press(past_the_warning, "Download the certificate")
    assert "PRIVATE" not in download.value.path().read_text()
    home = home_that_trusts(download.value.path(), tmp_path / "home")

    site.interrupt()
    (site.data / "certificate.pem").unlink()
    site.serve(*ON_LOOPBACK)
    page = browse(clip(1, shots=[1]), home=home)
    sockets = []
    page.on("websocket", lambda opened: sockets.append(opened.url))
    page.goto(f"{address}/try/")
    press(page, "Start the camera")
    expect(page.locator("#figures")).to_contain_text("frames a second")
    assert sockets[0].startswith("wss://127.0.0.1")


def test_chromium_rejects_what_the_authority_signs_for_outside_names(settings, browse, tmp_path):
    settings.DATA_DIR = tmp_path
    authority = Authority.kept(["org", "203.0.113.5"])
    (tmp_path / "faceweb.crt").write_text(authority.public_pem)
    home = home_that_trusts(tmp_path / "faceweb.crt", tmp_path / "home")
    browser = browse(home=home, flags=["--host-resolver-rules=MAP * 127.0.0.1", "--no-proxy-server"]).context
    for host in ("tablet.local", "192.168.7.7", "203.0.113.5"):
        with impostor(authority.issue([host]), tmp_path) as port:
            assert browser.new_page().goto(f"https://{host}:{port}/").ok
    for host in ("bank.example.org", "notlocal", "203.0.113.6"):
        with impostor(authority.issue([host]), tmp_path) as port, pytest.raises(Error, match="ERR_CERT_"):
            browser.new_page().goto(f"https://{host}:{port}/")


def test_a_new_address_works_without_a_restart_or_a_new_install(site):
    site.command = [sys.executable, "-c", ADDRESSES_FROM_A_FILE]
    (site.data / "addresses").write_text("192.168.7.7")
    authority = authority_of(site.serve(*ON_LOOPBACK))
    assert get(site, authority, "192.168.7.7").status == 200
    assert get(site, authority, "10.1.2.3") is None
    (site.data / "addresses").write_text("10.1.2.3 203.0.113.5")
    assert eventually(lambda: get(site, authority, "10.1.2.3")).status == 200
    assert get(site, authority, "203.0.113.5") is None


def test_uploads_are_limited_over_https_too(site, tmp_path):
    key = Office(site.serve(*ON_LOOPBACK)).key
    (tmp_path / "faceweb.crt").write_text(authority_of(site).public_pem)
    for secret, status in ((key, 200), ("made up", 413)):
        options = {"headers": {"Authorization": f"Bearer {secret}"}, "verify": tmp_path / "faceweb.crt"}
        assert requests.get(f"{site.url}/healthz", data=bytes(20 * 2**20), **options).status_code == status


def test_a_site_with_the_first_releases_certificate_starts(site):
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=FaceWeb "
        "-keyout key -out signed && cat signed key > certificate.pem",
        shell=True,
        cwd=site.data,
        check=True,
    )
    assert get(site, authority_of(site.serve(*ON_LOOPBACK)), "127.0.0.1").status == 200


def test_a_damaged_authority_is_reported_and_not_replaced(site):
    (site.data / "authority.pem").write_text("damaged")
    done = site.attempt("serve", "--port", 0, *ON_LOOPBACK)
    assert (done.returncode, "authority.pem is damaged" in done.stderr) == (1, True)
    assert (site.data / "authority.pem").read_text() == "damaged"


def test_without_lan_there_is_nothing_to_install(client):
    assert [client.get(path).url for path in ("/certificate/", "/certificate/faceweb.crt")] == ["/", "/"]


@pytest.fixture
def addresses(settings, tmp_path, monkeypatch):
    """The machine's addresses, for an `Https` that is made in this process and listens nowhere."""
    found = ["192.168.7.7", "127.0.0.1"]
    settings.DATA_DIR, settings.ALLOWED_HOSTS = tmp_path, []
    monkeypatch.setattr(lan, "addresses", lambda: found)
    monkeypatch.setattr(Network, "address", None)
    return found


@pytest.mark.parametrize("days", [340, 4000, -30])
def test_the_servers_certificate_follows_the_date(addresses, tmp_path, days):
    https = Https("0.0.0.0")
    first_context, then = https.getContext(), datetime.now(UTC) + timedelta(days)
    with time_machine.travel(then):
        https.refresh()
    renewed = KeyPair.from_pem((tmp_path / "certificate.pem").read_text()).certificate
    renewed.verify_directly_issued_by(https.authority.certificate)
    assert renewed.not_valid_before_utc < then < renewed.not_valid_after_utc - timedelta(300)
    assert https.getContext() is not first_context


def test_a_damaged_server_certificate_is_replaced(addresses, tmp_path):
    (tmp_path / "certificate.pem").write_bytes(b"\xff damaged")
    authority = Https("0.0.0.0").authority
    replaced = KeyPair.from_pem((tmp_path / "certificate.pem").read_text())
    replaced.certificate.verify_directly_issued_by(authority.certificate)


def test_links_follow_the_address_that_is_listened_on(addresses, caplog):
    Https("127.0.0.1")
    assert Network.address == "127.0.0.1"
    https = Https("0.0.0.0")
    assert (Network.address, caplog.text) == ("192.168.7.7", "")
    addresses[0] = "203.0.113.5"
    https.refresh()
    https.refresh()
    assert (Network.address, caplog.text.count("Browsers will warn")) == ("203.0.113.5", 1)
