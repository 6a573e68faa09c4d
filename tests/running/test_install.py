"""The README's command, and the pinned versions that it installs."""

import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from tests import faces
from tests.running.steps import clip, press, set_up
from tests.served import Site, eventually

pytestmark = pytest.mark.slow

PROJECT = Path(__file__).parents[2]
SOURCES = ("faceweb", "recognition", "templates", "static")


def check_pins(project):
    return subprocess.run([sys.executable, project / ".ci/pins.py", "--check"], capture_output=True, text=True)


def installed_in(environment):
    [folder] = environment.glob("lib/*/site-packages")
    found = metadata.distributions(path=[str(folder)])
    return {f"{re.sub(r'[_.]', '-', each.name).lower()}=={each.version}" for each in found if each.name != "faceweb"}


def test_the_pins_match_the_dependencies_and_name_no_index(tmp_path):
    declared = (PROJECT / "pyproject.toml").read_text()
    assert (check_pins(PROJECT).stderr, "://" in declared) == ("", False)
    shutil.copytree(PROJECT / ".ci", tmp_path / ".ci")
    for pattern, replacement, complaint in (
        (r'    "segno==.*\n', "", "segno=="),
        (r'    "segno>=.*\n', "", "segno=="),
        (r'"django==.*"', '"django==4.2"', "cannot be met"),
    ):
        (tmp_path / "pyproject.toml").write_text(re.sub(pattern, replacement, declared))
        done = check_pins(tmp_path)
        assert (done.returncode, complaint in done.stderr) == (1, True)


def test_the_readmes_command_takes_attendance_from_a_read_only_directory(browse, tmp_path):
    clone, read_only = tmp_path / "clone", tmp_path / "read-only"
    for name in SOURCES:
        shutil.copytree(PROJECT / name, clone / name)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(PROJECT / name, clone)
    read_only.mkdir(mode=0o555)
    untouched = read_only.stat().st_mtime_ns
    command = re.search(r"pip install uv && (uv .*) serve\n", (PROJECT / "README.md").read_text())[1].split()
    settings = {"UV_PROJECT": str(clone), "UV_PYTHON": sys.executable, "DATABASE_URL": "", "REDIS_URL": ""}

    with Site(tmp_path / "data", command, **settings) as site:
        site.directory = read_only
        site.environment["PATH"] += f":{Path(site.environment.get('UV', 'uv')).parent}"
        site.environment.pop("UV_PROJECT_ENVIRONMENT", None)
        # Compiling every module would take half a minute. Python then compiles, and keeps, those that it imports.
        site.environment["UV_COMPILE_BYTECODE"] = "false"
        people = faces.folder_of(tmp_path / "people", {"Ada": 1}, range(1, 11))
        site.run("import_photos", people, "--gallery", "Physics", "--consent", "Agreed.")
        page = browse(clip(1, shots=[1]))
        set_up(page, site.serve())
        press(page, "Take attendance")
        expect(page.locator("#arrivals li")).to_have_text([re.compile(r"Ada.*Present", re.DOTALL)])
        eventually(lambda: requests.get(f"{site.url}/healthz").json()["worker"], 90)

    pins = tomllib.loads((clone / "pyproject.toml").read_text())["tool"]["uv"]["constraint-dependencies"]
    assert installed_in(clone / ".venv") - {pin.partition(" ;")[0] for pin in pins} == set()
    # Root may write anywhere, so look. The time also shows a file that came and went.
    assert (list(read_only.iterdir()), read_only.stat().st_mtime_ns) == ([], untouched)
    assert "Traceback" not in site.log.read_text()
