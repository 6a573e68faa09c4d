"""Fills the site of benchmarks/galleries.py, and times what needs no socket. It runs inside `faceweb shell`."""

import json
import statistics
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial

import numpy as np
from django.conf import settings
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from django.utils.module_loading import import_string

from benchmarks.term import invent_people
from benchmarks.timing import account, browser, fetch, timed
from benchmarks.transactions import timing_transactions
from faceweb.accounts.models import Role, User
from faceweb.attendance import marks
from faceweb.attendance.models import Mark
from faceweb.devices.models import Key, Room
from faceweb.galleries.models import Gallery, Membership
from faceweb.live import hub, situations
from faceweb.live.attendance_session import AttendanceSession
from faceweb.live.session import Session, SharedQueries
from faceweb.live.visitor import Visitor
from faceweb.people.models import Person
from faceweb.privacy.erasure import erase
from faceweb.recognisers import training
from faceweb.schedule.models import Meeting

PEOPLE, MEMBERS = 1000, 50
DAYS = range(-100, 100)  # on each of which every gallery meets. Today's meeting is open
MEETINGS_IN_TERM = 30
Credentials = dict[str, str]


@transaction.atomic
def fill(galleries: int) -> None:
    """Each has a model, a room and a member of staff. The first person belongs to them all."""
    now, random = timezone.now(), np.random.default_rng(0)
    everywhere, *others = invent_people(PEOPLE, Gallery().wanted_method)
    for number in range(galleries):
        gallery, room = Gallery.objects.create(name=f"Course {number}"), Room.objects.create(name=f"Room {number}")
        gallery.staff.add(User.objects.create(username=f"staff{number}", is_staff=True))
        members = [everywhere, *(others[row] for row in random.choice(len(others), MEMBERS - 1, replace=False))]
        Membership.objects.bulk_create(Membership(gallery=gallery, person=each, since=now.date()) for each in members)
        training.put_in_use(gallery, training.fit(gallery, gallery.wanted_method, adapt=False), {})
        starts = [now + timedelta(days=day) for day in DAYS]
        Meeting.objects.bulk_create(
            Meeting(gallery=gallery, room=room, day=at.date(), opens=at, starts=at, ends=at + timedelta(hours=1))
            for at in starts
        )
    Meeting.objects.over(now).update(state=Meeting.State.CLOSED)
    marks.follow_the_clock()
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as it soon would by itself


def _kiosk(place: Gallery | Room) -> Credentials:
    return {"path": "kiosk", "key": Key.issue(place, "Door", Key.Scope.KIOSK, None)}


def _staff_camera(gallery: Gallery) -> Credentials:
    client = Client()
    client.force_login(gallery.staff.get(), "django.contrib.auth.backends.ModelBackend")
    return {"path": f"galleries/{gallery.slug}", "cookie": f"sessionid={client.session.session_key}"}


@transaction.atomic
def _credentials() -> dict[str, list[Credentials]]:
    galleries = list(Gallery.objects.all())
    return {
        "kiosks in one gallery": [_kiosk(galleries[0]) for _ in galleries],
        "kiosks, each in its own gallery": [_kiosk(each) for each in galleries],
        "kiosks, each in its own room": [_kiosk(each) for each in Room.objects.all()],
        "staff cameras, each in its own gallery": [_staff_camera(each) for each in galleries],
    }


def print_credentials() -> None:
    print(json.dumps(_credentials()))


def _session(camera: Credentials) -> Session:
    if "key" in camera:
        return AttendanceSession(situations.at_kiosk, Visitor(f"Bearer {camera['key']}", "", "", ""))
    visitor = Visitor("", "", camera["cookie"].partition("=")[2], "")
    return AttendanceSession(situations.in_gallery, visitor, slug=camera["path"].partition("/")[2])


def _report(label: str, action: Callable[[], object], runs: int) -> None:
    """The queries and the median CPU of a usual run. The pause lets the processor's caches cool, as they do in use."""
    action()
    with CaptureQueriesContext(connection) as queries:
        action()
    used = []
    for _ in range(runs):
        time.sleep(0.05)
        started = time.process_time()
        action()
        used.append(time.process_time() - started)
    print(f"{label:60}{len(queries):5} queries{1000 * statistics.median(used):8.2f} ms of CPU")


def time_refresh() -> None:
    for kind, cameras in _credentials().items():
        for count in (1, len(cameras)):
            refresh = partial(hub._refresh, [_session(each) for each in cameras[:count]], SharedQueries())
            _report(f"one second's check of {count}: {kind}", refresh, 5)


def time_tasks() -> None:
    for label, (path, interval) in settings.PERIODIC_TASKS.items():
        _report(f"{label}, every {interval} s", import_string(path), 3)


def time_home() -> None:
    """With a threshold, and the marks of a term, in every gallery."""
    random, administrator = np.random.default_rng(0), account(Role.ADMINISTRATOR)
    with transaction.atomic():
        Gallery.objects.update(threshold=75)
        for gallery in Gallery.objects.all():
            held = list(gallery.meetings.over(timezone.now()).values_list("pk", flat=True)[:MEETINGS_IN_TERM])
            Meeting.objects.filter(pk__in=held).update(held=True)
            Mark.objects.bulk_create(
                Mark(meeting_id=meeting, person_id=person, status="present" if random.random() < 0.85 else "absent")
                for person in gallery.memberships.values_list("person", flat=True)
                for meeting in held
            )
        for who, user in (("staff", User.objects.get(username="staff0")), ("an administrator", administrator)):
            timed(f"the home page of {who}", partial(fetch, browser(user), "/"), 3)
        transaction.set_rollback(True)


def time_erasure() -> None:
    person, started = Person.objects.earliest("pk"), time.perf_counter()
    galleries = person.memberships.count()
    with timing_transactions() as lengths:
        erase(person, None)
    spent = time.perf_counter() - started
    print(f"erasure from {galleries} galleries: {spent:.2f} s; its longest transaction {max(lengths):.2f} s")
