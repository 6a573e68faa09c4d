"""Times the pages of benchmarks/photos.py. It runs inside `faceweb shell`."""

import io
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from benchmarks import common
from benchmarks.timing import account, browser, fetch, submit, timed
from faceweb.accounts.models import Role
from faceweb.attendance import self_service
from faceweb.attendance.models import Source, Tap
from faceweb.attendance.unknown_faces import UnknownFace
from faceweb.enrolment import learning, photos
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.history import recording
from faceweb.history.models import Camera
from faceweb.people.models import Person, Photo
from faceweb.recognisers import jobs
from faceweb.schedule import meetings
from faceweb.schedule.models import Meeting
from recognition.images import to_jpeg
from recognition.portraits import thumbnail

GALLERIES = 4  # that each member is in
WAITING, PHOTOS_WAITING = 20, 5
Album = dict[str, list[bytes]]


def shots(jpegs: list[bytes]) -> list[photos.Shot]:
    return [photos.shoot(io.BytesIO(jpeg)) for jpeg in jpegs]


def time_room(client: Client, meeting: Meeting, album: Album) -> None:
    def search(jpeg: bytes) -> None:
        page = submit(client, f"/meetings/{meeting.pk}/room/", {"photos": SimpleUploadedFile("room.jpg", jpeg)}, 200)
        assert b'name="person"' in page.content

    tiles = [cv2.resize(common.decoded(each[-1]), (480, 360)) for each in album.values()]
    for side in (2, 7):
        rows = [np.hstack(tiles[side * row : side * (row + 1)]) for row in range(side)]
        timed(f"a photo of the room, with {side * side} faces", partial(search, to_jpeg(np.vstack(rows), 90)), 3)


def time_taps(client: Client, meeting: Meeting, person: Person, jpegs: list[bytes]) -> None:
    face = UnknownFace(meeting.pk, timezone.now(), Source.CAMERA, [each.portrait for each in shots(jpegs)]).signed()
    page = f"/meetings/{meeting.pk}/"
    tap = partial(submit, client, f"{page}taps/", {"face": face, "person": person.pk}, 200)
    timed("the card of an unknown face", partial(submit, client, f"{page}unknown-face/", {"face": face}, 200), 3)
    timed("a tap", tap, 3)
    learning.answer(person, account(Role.ADMINISTRATOR), allowed=True)
    timed("a tap that learns three photos", tap, 3)
    tap()
    assert person.photos.only_learnt().exists()
    jobs.finish(meeting.gallery)
    timed("undoing it", partial(submit, client, f"{page}taps/{Tap.objects.get().pk}/undo/"), 3)


def time_approval(client: Client, people: list[Person], album: Album) -> None:
    page = partial(fetch, client, "/photos/waiting/")
    for count in (1, WAITING):
        for person in people[:count]:  # as when they send them in
            taken = [(str(number), shot) for number, shot in enumerate(shots(album[person.name][:PHOTOS_WAITING]))]
            photos.enrol_shots(person, taken, [], confirmed=True, approved=False)
        waiting = list(Photo.objects.filter(approved=False).values_list("pk", flat=True))
        timed(f"the page of {len(waiting)} photos that wait", page, 3 if count == 1 else 1)
        timed("approving them", partial(submit, client, "/photos/waiting/", {"photo": waiting, "approve": ""}))


def _bytes_stored() -> int:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
            "pragma_page_size"
        )
        return int(cursor.fetchone()[0])


def measure_storing(label: str, writes: Sequence[Callable[[], object]]) -> None:
    """Each is committed, as a camera's are. The bytes include those of the indexes."""
    size, started, cpu = _bytes_stored(), time.perf_counter(), time.process_time()
    for write in writes:
        write()
    wall, cpu = (1000 * each / len(writes) for each in (time.perf_counter() - started, time.process_time() - cpu))
    print(f"{label:84}{wall:8.1f} ms{cpu:8.1f} ms of CPU{(_bytes_stored() - size) / len(writes):7.0f} bytes")


def measure_writes(people: list[Person], album: Album) -> None:
    held = [meetings.start_unplanned(each, None) for each in Gallery.objects.all()]
    portraits = {person: shots(album[person.name][:1])[0].portrait for person in people}
    thumbnails = {person: thumbnail(each.picture, each.box) for person, each in portraits.items()}
    arrivals = [(meeting, person) for meeting in held for person in people]
    for label, pictures in (("a sighting", {}), ("a sighting with its thumbnail", thumbnails)):
        seen = [
            recording.Seen(meeting.gallery_id, person.pk, timezone.now(), 0.9, thumbnail=pictures.get(person, b""))
            for meeting, person in arrivals
        ]
        measure_storing(label, [partial(recording.record, Camera.Kind.KIOSK, "Door", each) for each in 3 * seen])
    arrive = partial(self_service.arrive, self_service.Door(Source.KIOSK))
    measure_storing(
        "a check-in at a kiosk, with its mark and that mark's log",
        [partial(arrive, person.pk, timezone.now(), [meeting], {}) for meeting, person in arrivals],
    )


def measure(folder: str, enrolled: int) -> None:
    album = {name: each[enrolled:] for name, each in common.photos_of(Path(folder)).items()}
    gallery, people, client = Gallery.objects.get(), list(Person.objects.all()), browser(account(Role.ADMINISTRATOR))
    for number in range(1, GALLERIES):
        other = Gallery.objects.create(name=f"Course {number}", method=gallery.method)
        memberships.join(other, [each.pk for each in people], None)
        jobs.finish(other)
    meeting = meetings.start_unplanned(gallery, None)
    time_room(client, meeting, album)
    time_taps(client, meeting, people[-1], album[people[-1].name][:3])
    time_approval(client, people, album)
    measure_writes(people, album)
