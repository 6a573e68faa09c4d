"""`faceweb camera`, between a real RTSP server and the real site."""

import contextlib
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest

from faceweb.attendance.models import Mark
from faceweb.devices.models import Key
from faceweb.devices.relay import link
from faceweb.devices.relay.source import Source
from recognition.images import to_jpeg
from tests.conftest import add_person, on_the_test_database, trained
from tests.faces import head, scene
from tests.served import Site, eventually
from tests.site.test_cameras import meeting_in

SYSTEM_PYTHON = "/usr/bin/python3"
PASSWORD = "hunter2secret"


@contextlib.contextmanager
def rtsp_camera(tmp_path, face, port=0):
    probe = [SYSTEM_PYTHON, "-c", "import gi; gi.require_version('GstRtspServer', '1.0')"]
    if not Path(SYSTEM_PYTHON).exists() or subprocess.run(probe, capture_output=True, check=False).returncode:
        pytest.skip("Install GStreamer's RTSP server; see CONTRIBUTING.md.")
    (picture := tmp_path / "view.jpg").write_bytes(to_jpeg(scene(head(face))))
    command = [SYSTEM_PYTHON, Path(__file__).with_name("rtsp_server.py"), str(port), picture, PASSWORD]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.kill()


def video(path, frames):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 25, (640, 480))
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


def is_marked(person):
    return Mark.objects.filter(person=person, source="fixed", status="present").exists()


@pytest.mark.slow
def test_it_outlasts_restarts_of_the_camera_and_the_site_and_logs_no_password(gallery, ada, alan, owner, tmp_path):
    grace = add_person(gallery, "Grace", face=3)
    meeting = meeting_in(trained(gallery), 0)
    with on_the_test_database() as site, Site(tmp_path / "relay") as elsewhere:
        key = Key.issue(gallery, "Door", "camera", None)
        site.serve("--no-worker")
        with rtsp_camera(tmp_path, 1) as port:
            elsewhere.spawn(
                "camera", f"rtsp://viewer:{PASSWORD}@127.0.0.1:{port}/door", "--site", site.url, "--key", key
            )
            eventually(lambda: is_marked(ada))
        eventually(lambda: "gives no picture" in elsewhere.log.read_text())
        with rtsp_camera(tmp_path, 2, port):
            eventually(lambda: is_marked(alan))
        site.interrupt()
        with rtsp_camera(tmp_path, 3, port):
            eventually(lambda: "cannot be reached" in elsewhere.log.read_text())
            site.serve("--no-worker")
            eventually(lambda: is_marked(grace))
    assert [secret in elsewhere.log.read_text() for secret in (PASSWORD, key)] == [False, False]
    assert not list(elsewhere.data.glob("*.sqlite3"))
    assert "Fixed camera, with no challenge" in owner.get(meeting.get_absolute_url()).text


def test_a_file_is_relayed_to_its_end_and_only_a_cameras_key_marks(server, gallery, ada, tmp_path):
    meeting_in(trained(gallery), 0)
    words = ("camera", video(tmp_path / "door.avi", [scene(head(1))] * 50), "--site", server.url, "--key")
    assert "refuses this key" in server.attempt(*words, "mistyped").stderr
    server.attempt(*words, Key.issue(gallery, "Program", "write", None))
    assert not Mark.objects.exists()
    server.run(*words, server.run("create_key", "--gallery", "Physics", "--scope", "camera"))
    eventually(lambda: is_marked(ada))


def test_a_still_scene_is_held_back_until_someone_steps_in(server, gallery, ada, tmp_path, monkeypatch):
    meeting_in(trained(gallery), 0)
    sent = []
    monkeypatch.setattr(link, "to_jpeg", lambda frame, quality: (sent.append(frame), to_jpeg(frame, quality))[1])
    source = Source(str(video(tmp_path / "door.avi", [scene()] * 85 + [scene(head(1))] * 30)), say=print)
    link.relay(source, server.url, Key.issue(gallery, "Door", "camera", None), None, say=print)
    eventually(lambda: is_marked(ada))
    assert 1 <= sum(np.abs(frame - scene().astype(int)).mean() < 2 for frame in sent) <= 12  # of 34, without that


def test_a_slow_reader_gets_the_newest_frame_and_no_backlog(tmp_path):
    frames = [np.full((480, 640, 3), 10 * number, np.uint8) for number in range(21)]
    source = Source(str(video(tmp_path / "ramp.avi", frames)), say=print)
    source.start()
    eventually(lambda: source.has_ended)
    assert (source.take(0).mean(), source.take(0)) == (pytest.approx(200, abs=4), None)


def test_only_an_administrator_adds_a_fixed_camera(gallery, owner, administrator):
    form = {"add_camera": "", "camera-name": "Gate"}
    assert (owner.post("/galleries/physics/devices/", form).status_code, Key.objects.count()) == (403, 0)
    assert "faceweb camera" in administrator.post("/galleries/physics/devices/", form).text
    assert Key.objects.get().scope == "camera"
