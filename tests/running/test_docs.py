"""The examples in docs/ are run as they stand, and the files in docker/ are checked without Docker."""

import json
import re
import subprocess
import sys
from pathlib import Path

import cv2
import yaml
from django.core.management import get_commands, load_command_class
from twisted.web.http import HTTPFactory

from tests import faces

PROJECT = Path(__file__).parents[2]


def example(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (PROJECT / "docs" / page).read_text(), re.DOTALL)[0]


def test_the_examples_run(site, tmp_path):
    faces.folder_of(tmp_path / "people", {"Ada": 1, "Alan": 2})
    (tmp_path / "visitor.jpg").write_bytes(faces.photo(1).getvalue())
    video = cv2.VideoWriter(str(tmp_path / "door.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 10, (640, 480))
    for _ in range(5):
        video.write(faces.scene(faces.head(2)))
    video.release()
    site.run("import_photos", tmp_path / "people", "--gallery", "Physics", "--consent", "Yes")
    environment = site.environment | {"KEY": site.run("create_key", "--gallery", "Physics")}
    site.serve("--no-worker")

    def output(*command, code):
        code = code.replace("localhost:8000", f"localhost:{site.port}")
        return subprocess.run(
            [*command, code], cwd=tmp_path, env=environment, check=True, capture_output=True, text=True
        ).stdout

    assert json.loads(output("sh", "-c", code=example("api.md", "sh")))["faces"][0]["person"] == "Ada"
    assert output(sys.executable, "-c", code=example("api.md", "python")).splitlines()[-1] == "['Alan']"
    alone = example("library.md", "python") + "import sys; assert 'django' not in sys.modules"
    lines = output(sys.executable, "-c", code=alone).splitlines()
    assert (lines[0].split()[0], lines[-1]) == ("Ada", "[(1, 'Alan')]")


def test_every_setting_is_documented():
    names = set(re.findall(r'"(FACEWEB_\w+|\w+_URL)"', (PROJECT / "faceweb/settings.py").read_text()))
    assert len(names) > 15
    assert names - set(re.findall(r"`(\w+)`", (PROJECT / "docs/settings.md").read_text())) == set()


def test_the_compose_file_runs_real_commands_and_exposes_only_the_proxy():
    services = yaml.safe_load((PROJECT / "docker/compose.yaml").read_text())["services"]
    assert set(services) == {"web", "worker", "beat", "postgres", "redis", "proxy"}
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    for name in ("web", "worker", "beat"):
        command, *arguments = services[name]["command"]
        load_command_class(get_commands()[command], command).create_parser("faceweb", command).parse_args(arguments)
    dockerfile = (PROJECT / "docker/Dockerfile").read_text()
    assert all(
        (PROJECT / source).exists()
        for line in re.findall(r"^COPY (?!--from)(.*) \S+$", dockerfile, re.MULTILINE)
        for source in line.split()
    )
    assert re.search(r"^USER faceweb\n(.*\n)*HEALTHCHECK", dockerfile, re.MULTILINE)
    assert re.search(r"^USER faceweb\nWORKDIR /data$", dockerfile, re.MULTILINE)
    assert "uv sync --no-dev" in dockerfile


def test_caddy_limits_uploads_retries_and_drops_idle_connections_before_twisted_does():
    caddyfile = (PROJECT / "docker/Caddyfile").read_text()
    seconds = {name: int(number) for name, number in re.findall(r"^\s*(\w+) (\d+)s$", caddyfile, re.MULTILINE)}
    assert "max_size" in caddyfile
    assert seconds["refresh"] < seconds["lb_try_duration"]
    assert seconds["keepalive"] < HTTPFactory().timeOut
