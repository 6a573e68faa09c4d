"""What staff's taps teach, on webcam's later sittings, through the real site. Every third person is a stranger in turn.

Members enrol with their first nine photos. The start of each later sitting is shown to a watched camera, and staff tap
the right member if one is offered. The rest of the sitting is identified before and after.
"""

import itertools
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import requests

from benchmarks import common
from benchmarks.strangers import lingering
from tests.served import Browser, Site

FOLDS = 3
ENROLLED = 9
SHOWN = 5  # photos of a sitting, for half a second each
MEETING = "/meetings/1"
TRAIN = "from faceweb.recognisers import jobs; jobs.finish(Gallery.objects.get())"
ALLOW = "for each in Person.objects.all(): each.record_learning(True, 'Research data', None, 'staff')"


@dataclass(frozen=True)
class Sitting:
    person: str
    photos: list[bytes]


@dataclass(frozen=True)
class Card:
    person: str
    face: str
    offered: dict[str, str]  # each member's row number, by name


def later_sittings(folder: Path) -> list[Sitting]:
    return [
        Sitting(person.name, [path.read_bytes() for path in paths])
        for person in sorted(folder.iterdir())
        for _, paths in itertools.groupby(sorted(person.iterdir())[ENROLLED:], lambda path: path.stem.split("_")[0])
    ]


def names_in(site: Site, key: str, photo: bytes) -> set[str]:
    address, headers = f"{site.url}/api/v1/galleries/bench/identify/", {"Authorization": f"Bearer {key}"}
    faces = requests.post(address, headers=headers, files={"photo": photo}, timeout=60).json()["faces"]
    return {face["person"] for face in faces if face["person"]}


def card_for(site: Site, staff: Browser, sitting: Sitting) -> Card | None:
    """The first that staff are shown, unless the camera names the face by itself."""
    with site.camera(MEETING.strip("/"), cookie=staff.cookie) as camera:
        replies = [camera.show(frame) for frame in lingering(sitting.photos[:SHOWN], np.random.default_rng(0))]
    if any(face["person"] for reply in replies for face in reply["faces"]):
        return None
    face = next((each["face"] for reply in replies for each in reply.get("unknown", [])), "")
    page = staff.post(f"{MEETING}/unknown-face/", {"face": face}).text if face else ""
    buttons = re.findall(r'name="person" value="(\d+)">\s*<img[^>]*>\s*(\w+)', page)
    return Card(sitting.person, face, {name: number for number, name in buttons})


def teaches(staff: Browser, card: Card, name: str, *, undo: bool) -> bool:
    page = staff.post(f"{MEETING}/taps/", {"face": card.face, "person": card.offered[name]}).text
    if undo:
        staff.post(re.findall(r'hx-post="([^"]+)"', page)[0])
    return "Nothing was learnt" not in page


def one_fold(data: Path, method: str, fold: int) -> Counter[tuple[str, bool]]:
    """How often each question was answered yes, and no."""
    people, sittings = common.photos_of(data / "faces/webcam"), later_sittings(data / "faces/webcam")
    strangers = list(people)[fold::FOLDS]
    members = {name: photos[:ENROLLED] for name, photos in people.items() if name not in strangers}
    answers: Counter[tuple[str, bool]] = Counter()
    with common.scratch_site(data) as site:
        common.enrol(site, members, method)
        cookie = site.run("shell", "-v0", "-c", f"{ALLOW}\n{common.STAFF_COOKIE}")
        key = site.run("create_key", "--gallery", "bench")
        staff = Browser(site.serve("--no-worker"), cookie)

        def identify(when: str) -> None:
            for sitting in (each for each in sittings if each.person in members):
                for names in (names_in(site, key, photo) for photo in sitting.photos[SHOWN:]):
                    answers[f"{when}: members' photos named", sitting.person in names] += 1
                    answers[f"{when}: members' photos misnamed", bool(names - {sitting.person})] += 1
            for photo in (photo for name in strangers for photo in people[name]):
                answers[f"{when}: strangers' photos named", bool(names_in(site, key, photo))] += 1

        identify("before")
        visits = [*sittings, *(Sitting(name, people[name]) for name in strangers)]
        cards = [card for visit in visits if (card := card_for(site, staff, visit))]
        for card in cards:
            whose = "a member's" if card.person in members else "a stranger's"
            answers[f"cards for {whose} unknown face", bool(card.offered)] += 1
            for name in card.offered.keys() - {card.person}:
                answers[f"wrong taps on {whose} face that teach", teaches(staff, card, name, undo=True)] += 1
        site.run("shell", "-c", TRAIN)
        for card in (each for each in cards if each.person in members):
            answers["the right member is offered", card.person in card.offered] += 1
            if card.person in card.offered:
                answers["right taps that teach", teaches(staff, card, card.person, undo=False)] += 1
        site.run("shell", "-c", TRAIN)
        identify("after")
    return answers


def main() -> None:
    parser = common.command_line(__doc__)
    parser.add_argument("--method", choices=common.LEARNED, default="builtin")
    options = parser.parse_args()
    answers = sum((one_fold(options.data, options.method, fold) for fold in range(FOLDS)), Counter())
    for question in sorted({question for question, _ in answers}):
        yes, total = answers[question, True], answers[question, True] + answers[question, False]
        print(f"{question}: {yes} of {total} ({yes / total:.1%})")


if __name__ == "__main__":
    main()
