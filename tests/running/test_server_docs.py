"""The manual's nginx block, start-up script and backup line, run as they stand but for paths and ports."""

import http.client
import re
import shlex
import shutil
import socket
import ssl
import subprocess
import sys
import textwrap
from pathlib import Path
from urllib.parse import urlencode

import pytest
import requests

from tests import faces
from tests.conftest import PASSWORD
from tests.running.office import Office
from tests.running.services import free_port
from tests.served import Camera, Site, eventually

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"
TOKEN = "a" * 32
# Everything that nginx writes stays in the folder that it is started in.
NGINX_CONF = """
daemon off; master_process off; pid nginx.pid;
events {}
http {
    access_log off; client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    include faceweb.conf;
}
"""


def block(page, holding, replacements):
    """The page's one code block that holds this text."""
    blocks = re.findall(r"```\w+\n(.*?) *```", (DOCS / page).read_text(), re.DOTALL)
    [text] = [textwrap.dedent(each) for each in blocks if holding in each]
    for old, new in replacements.items():
        assert old in text
        text = text.replace(old, str(new))
    return text


class Nginx:
    def __init__(self, folder):
        self.folder, self.port, self.plain_port = folder, free_port(), free_port()
        self.url, self.certificate = f"https://localhost:{self.port}", folder / "fullchain.pem"
        command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
        files = ["-out", self.certificate, "-keyout", folder / "privkey.pem"]
        subprocess.run([*command.split(), *files], check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=self.certificate)

    def start(self, program, site):
        replacements = {
            "/etc/letsencrypt/live/faces.example.org": self.folder,
            "faces.example.org": "localhost",
            "listen 80": f"listen 127.0.0.1:{self.plain_port}",
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "127.0.0.1:8000;": f"127.0.0.1:{site.port};",
        }
        (self.folder / "faceweb.conf").write_text(block("network.md", "proxy_pass", replacements))
        (self.folder / "nginx.conf").write_text(NGINX_CONF)
        site.processes.append(subprocess.Popen([program, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]))
        eventually(self._answers)

    def _answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def connect(self, client="127.0.0.1"):
        options = {"context": self.trust, "source_address": (client, 0), "timeout": 30}
        return http.client.HTTPSConnection("localhost", self.port, **options)

    def sign_in(self, password, client, claimed="127.0.0.9"):
        link = self.connect(client)
        body = urlencode({"username": "staff", "password": password, "csrfmiddlewaretoken": TOKEN})
        headers = {"Origin": self.url, "Cookie": f"csrftoken={TOKEN}", "X-Forwarded-For": claimed}
        link.request("POST", "/sign-in/", body, headers | {"Content-Type": "application/x-www-form-urlencoded"})
        return link.getresponse()


@pytest.fixture
def nginx(site, tmp_path):
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not program:
        pytest.skip("Install nginx.")
    proxy = Nginx(tmp_path)
    site.environment["FACEWEB_URL"] = proxy.url
    proxy.start(program, site.serve("--no-worker"))
    return proxy


def test_the_site_works_behind_the_nginx_block(site, nginx, tmp_path):
    people = faces.folder_of(tmp_path / "people", {"Ada": 1})
    key = {"Authorization": f"Bearer {Office(site).key}"}
    site.run("import_photos", people, "--gallery", "Physics", "--consent", "Yes")
    site.run("shell", "-c", f"user = User.objects.get(); user.set_password({PASSWORD!r}); user.save()")

    plain = requests.get(f"http://localhost:{nginx.plain_port}/try/", allow_redirects=False)
    assert plain.headers["Location"] == "https://localhost/try/"
    assert "Sign in" in requests.get(nginx.url, verify=nginx.certificate).text

    # The lock goes by the client's own address: neither by nginx's, nor by one that the client claims.
    for _ in range(5):
        nginx.sign_in("a guess", client="127.0.0.2", claimed="127.0.0.3")
    assert nginx.sign_in(PASSWORD, client="127.0.0.2").status == 429
    signed_in = nginx.sign_in(PASSWORD, client="127.0.0.3")
    assert signed_in.status == 302
    [cookie] = re.findall(r"sessionid=\w+", signed_in.getheader("Set-Cookie"))

    # By default, nginx refuses a body over 1 MB.
    identify = "/api/v1/galleries/physics/identify/"
    photo = {"photo": faces.photo(1).getvalue() + bytes(20 * 2**20)}
    answer = requests.post(nginx.url + identify, files=photo, headers=key, verify=nginx.certificate)
    assert answer.json()["faces"][0]["person"] == "Ada"

    # A stranger's upload is refused before it is sent, so it cannot fill nginx's disk.
    stranger = nginx.connect()
    stranger.request("POST", identify, bytes(1000), {"Content-Length": str(100 * 2**20)})
    assert stranger.getresponse().status == 413

    address = f"wss://localhost:{nginx.port}/ws/v1/galleries/physics/"
    with Camera(address, {"Cookie": cookie}, origin=nginx.url, ssl=nginx.trust) as camera:
        assert camera.wait_for(faces.scene(faces.head(1)), "person") == "Ada"


def test_the_nightly_backup_replaces_last_weeks_and_passes_the_restore_drill(site, tmp_path):
    Office(site)
    program, script, backups = Path(sys.executable).with_name("faceweb"), tmp_path / "faceweb", tmp_path / "backups"
    installed = {"/opt/faceweb/.venv/bin/faceweb": program}
    script.write_text(block("server.md", "#!/bin/sh", installed | {"/var/lib/faceweb": site.data}))
    script.chmod(0o750)
    backups.mkdir()
    environment = site.environment | {"FACEWEB_DATA_DIR": str(tmp_path / "not the site"), "TMPDIR": str(tmp_path)}

    unit = block("backups.md", "ExecStart", {"/usr/local/bin/faceweb": script, "/var/lib/faceweb-backups": backups})
    # systemd reads $$ as $, and %% as %.
    command = shlex.split(re.findall(r"ExecStart=(.*)", unit)[0].replace("$$", "$").replace("%%", "%"))
    subprocess.run(command, env=environment, check=True)
    site.run("shell", "-c", "Gallery.objects.create(name='Optics')")
    subprocess.run(command, env=environment, check=True)
    latest = max(backups.iterdir(), key=lambda file: file.stat().st_mtime)
    assert re.fullmatch(r"\w+\.backup", latest.name)

    drill = block("backups.md", "mktemp", installed | {"/var/lib/faceweb-backups/Mon.backup": latest, "8001": 0})
    *restore, serve = drill.splitlines()
    subprocess.run(["sh", "-ec", "\n".join(restore)], env=environment, check=True)
    [restored] = tmp_path.glob("tmp.*")
    with Site(restored, DATABASE_URL="", REDIS_URL="") as copy:
        copy.serve(*serve.split()[2:])
        assert requests.get(f"{copy.url}/sign-in/").ok
        assert copy.run("shell", "-v0", "-c", "print(*Gallery.objects.all())") == "Optics Physics"
