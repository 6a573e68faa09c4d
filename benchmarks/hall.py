"""A full hall: each phone scans the code, signs in, and follows the prompts, through the real site.

The phones run on the same cores as the site. Their frames are made of one still each, which is also the enrolled photo,
so this measures load, not recognition.
"""

import base64
import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import requests

from benchmarks import common
from faceweb.core.qr import read_qr
from recognition.head_check import CLEAR_TURN
from recognition.images import to_jpeg
from tests.faces import scene
from tests.follower import Poses, face_in, follow, puppet
from tests.served import Browser, Site

PASSWORD = "a phrase for the benchmark"
ACCOUNTS = f"""
from django.contrib.auth.hashers import make_password
from django.test import Client
hashed = make_password({PASSWORD!r})
for person in Person.objects.exclude(photos=None):
    person.user = User.objects.create(username=person.name, password=hashed)
    person.save(update_fields=["user"])
    client = Client()
    client.force_login(person.user, "django.contrib.auth.backends.ModelBackend")
    print(person.name, client.session.session_key)
"""
MARKS = """
from faceweb.attendance.models import Source
print(*(Mark.objects.filter(source=each).count() for each in (Source.CODE, Source.CODE_ONLY)))
print(Sighting.objects.exclude(failure="").count())
"""
PEOPLE_PER_PHONE = 1.1  # Enrolment refuses a few photos.


@dataclass(frozen=True)
class Phone:
    username: str
    session: str  # empty if its owner has still to sign in
    poses: Poses
    arrives: float


class Projector:
    """Staff's page, reloaded as often as it reloads itself. Its QR is read as a phone would read it."""

    def __init__(self, staff: Browser) -> None:
        self._staff = staff
        self.reload()

    def reload(self) -> None:
        png = re.findall(r"data:image/png;base64,([^\"]+)", self._staff.get("/meetings/1/code/").text)[0]
        picture = cv2.resize(common.decoded(base64.b64decode(png)), None, fx=8, fy=8, interpolation=cv2.INTER_NEAREST)
        self.address = read_qr(picture)


def puppets(folder: Path, count: int) -> dict[str, dict[str, bytes]]:
    """The first people whose photo is frontal and can be turned both ways."""
    found: dict[str, dict[str, bytes]] = {}
    for person in sorted(folder.iterdir()):
        frame = scene(cv2.resize(common.decoded(min(person.iterdir()).read_bytes()), (360, 360)))
        if not (ahead := face_in(frame)) or abs(ahead.turn) > 0.1:
            continue
        poses = puppet(frame)
        turns = [face_in(poses[side]) for side in ("left", "right")]
        if all(face and abs(face.turn - ahead.turn) >= CLEAR_TURN for face in turns):
            found[person.name] = {prompt: to_jpeg(picture, 80) for prompt, picture in poses.items()}
        if len(found) == count:
            break
    return found


def check_in(site: Site, phone: Phone, projector: Projector, started: float) -> float | None:
    """Seconds from the scan to the greeting, or None if none came."""
    time.sleep(max(started + phone.arrives - time.monotonic(), 0))
    scanned, web = time.monotonic(), requests.Session()
    if phone.session:
        web.cookies.set("sessionid", phone.session, domain="localhost.local")
    page = web.get(projector.address, timeout=120)
    if not phone.session:
        form = {"username": phone.username, "password": PASSWORD, "csrfmiddlewaretoken": web.cookies["csrftoken"]}
        page = web.post(page.url, form, timeout=120)
    page.raise_for_status()
    cookie = "; ".join(f"{each.name}={each.value}" for each in web.cookies)
    with site.camera("meetings/1/check-in", cookie=cookie, open_timeout=60) as camera:
        try:
            reply = follow(camera, phone.poses, lambda: random.uniform(0.3, 1), interval=0.1, seconds=90)
        except TimeoutError:
            return None
    if reply["greeting"].get("paused"):  # The page then offers to check in without the camera.
        web.post(page.url, {"csrfmiddlewaretoken": web.cookies["csrftoken"]}, timeout=120).raise_for_status()
    return time.monotonic() - scanned


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--phones", type=int, default=300)
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--signing-in", type=float, default=0.2, help="the share who must type their password")
    parser.add_argument("--method", choices=common.LEARNED, default="sface")
    options, chance = parser.parse_args(), random.Random(0)
    people = puppets(options.data / "faces/lfw", int(PEOPLE_PER_PHONE * options.phones))
    with common.scratch_site(options.data) as site:
        common.enrol(site, {name: [poses["ahead"]] for name, poses in people.items()}, options.method)
        sessions = [line.split() for line in site.run("shell", "-v0", "-c", ACCOUNTS).splitlines()[: options.phones]]
        phones = [
            Phone(
                name,
                "" if chance.random() < options.signing_in else key,
                people[name],
                chance.uniform(0, options.seconds),
            )
            for name, key in sessions
        ]
        cookie = site.run("shell", "-v0", "-c", common.STAFF_COOKIE)
        projector, started = Projector(Browser(site.serve(workers=None), cookie)), time.monotonic()
        with ThreadPoolExecutor(len(phones)) as pool:
            visits = [pool.submit(check_in, site, phone, projector, started) for phone in phones]
            while not all(visit.done() for visit in visits):
                time.sleep(2)
                projector.reload()
        waits = sorted(wait for visit in visits if (wait := visit.result()))
        cores = common.cpu_seconds(common.family_of(site)) / (time.monotonic() - started)
        by_face, by_code_alone, failures = site.run("shell", "-v0", "-c", MARKS).split()
    print(f"Of {len(phones)}, {by_face} were marked by face and {by_code_alone} by the code alone, once paused")
    print(f"{failures} attempts failed, and the site used {cores:.2f} cores")
    print(f"From scan to greeting: median {statistics.median(waits):.1f} s, longest {waits[-1]:.1f} s")


if __name__ == "__main__":
    main()
