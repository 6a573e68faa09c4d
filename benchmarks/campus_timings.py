"""Times judging, pages and writes on the site of benchmarks/campus.py. It runs inside `faceweb shell`."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.test import Client
from django.utils import timezone

from benchmarks import campus_features
from benchmarks.timing import account, browser, fetch, timed
from faceweb.accounts.models import Role, User
from faceweb.attendance import check_ins, decisions, leave, marks, self_service
from faceweb.attendance.models import Leave, Source, Status
from faceweb.devices.models import Key
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.privacy.erasure import erase
from faceweb.schedule import meetings, timetable
from faceweb.schedule.models import Meeting

IN_GALLERY = [
    *("", "state/", "model/", "people/", "people/?q=person+4", "people/new/", "import/", "invite/", "devices/"),
    *("groups/", "groups/new/", "timetable/", "timetable/new/", "meetings/", "meetings/?upcoming", "meetings/at-hand/"),
    *("reports/", "reports/?below=80", "reports/warnings/", "reports/in/", "reports/hours/"),
]
EXPORTS = ["people.csv", "summary.csv", "summary.xlsx", "marks.csv", "marks.xlsx", "hours.csv"]
HISTORY = ["", "?gallery=large", "?person=person+499", "?person=person", "?result=unknown", "?result=corrected"]
STAFF_ADMIN = [
    *("", "galleries/gallery/", "galleries/membership/", "galleries/membership/add/", "people/person/"),
    *("people/person/?q=person+4", "people/person/?gallery=large", "recognisers/job/", "recognisers/modelversion/"),
]
ADMINISTRATORS_ONLY = ["/status/", "/rooms/", "/erasure-requests/", "/admin/accounts/user/"]


def time_pages(who: str, client: Client, paths: Iterator[str] | list[str], runs: int = 3) -> None:
    for path in paths:
        timed(f"{who}: {path}", partial(fetch, client, path), runs)


def gallery_pages(gallery: Gallery, meeting: Meeting, person: Person) -> Iterator[str]:
    month = f"{gallery.today() - timedelta(days=31):%Y-%m}"
    own = [f"reports/people/{person.pk}/", f"reports/timesheet/?month={month}", f"timetable/{meeting.slot_id}/"]
    yield from (f"/galleries/{gallery.slug}/{page}" for page in (*IN_GALLERY, *own))
    at_meeting = ("", "changes/?since=0", "arrivals/", "room/", "edit/", f"marks/{person.pk}/")
    yield from (f"/meetings/{meeting.pk}/{page}" for page in at_meeting)


def site_pages(gallery: Gallery, person: Person) -> Iterator[str]:
    yield from ("/", f"/people/{person.pk}/", f"/sightings/{gallery.sightings.values_list('pk', flat=True)[0]}/")
    yield from ("/search/?q=person", "/waiting/meetings/", "/waiting/devices/", "/waiting/people/")
    yield from (f"/history/{query}" for query in (*HISTORY, f"?until={gallery.today() - timedelta(days=20)}"))
    own = (f"galleries/gallery/{gallery.pk}/change/", f"people/person/{person.pk}/change/", f"health/{gallery.slug}/")
    yield from (f"/admin/{page}" for page in (*STAFF_ADMIN, *own))


def measure_pages(gallery: Gallery, meeting: Meeting, person: Person, staff: User) -> None:
    usual = Gallery.objects.get(name="Course 50")
    usual.staff.add(staff)
    time_pages("staff", browser(staff), gallery_pages(gallery, meeting, person))
    time_pages("staff", browser(staff), gallery_pages(usual, usual.meetings.held()[0], usual.roster()[0]))
    time_pages("staff", browser(staff), site_pages(gallery, person))
    time_pages("export", browser(staff), [f"/galleries/{gallery.slug}/{name}" for name in EXPORTS], runs=1)
    time_pages(
        "administrator", browser(account(Role.ADMINISTRATOR)), [*site_pages(gallery, person), *ADMINISTRATORS_ONLY]
    )

    person.user = account(Role.MEMBER)
    person.save(update_fields=["user"])
    time_pages("member", browser(person.user), ["/me/", f"/people/{person.pk}/record.zip"])

    key = Key.issue(gallery, "Benchmark", Key.Scope.READ, None)
    program = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {key}"})
    lists = ("people/", "jobs/", "sightings/", "meetings/", f"meetings/{meeting.pk}/marks/")
    time_pages("program", program, ["/api/v1/galleries/", *(f"/api/v1/galleries/{gallery.slug}/{x}" for x in lists)])


def measure_judging(meeting: Meeting) -> None:
    judge = partial(marks.judge_again, [meeting.pk])
    timed("judging a meeting of 500: the first time", judge, 15, prepare=lambda: meeting.marks.all().delete())
    timed("judging a meeting of 500: again", judge, 15)


@transaction.atomic
def measure_writes(gallery: Gallery, meeting: Meeting, person: Person, staff: User) -> None:
    now, today, slot = timezone.now(), gallery.today(), gallery.slots.get()
    running = meetings.start_unplanned(gallery, staff)
    check_ins.seen_in_photo(running, [each.pk for each in gallery.roster().exclude(pk=person.pk)], staff)
    door, fortnight = self_service.Door(Source.KIOSK), timedelta(days=14)

    def excuse() -> None:
        leave.grant(Leave(gallery=gallery, person=person, first_day=today - fortnight, last_day=today, reason="Ill"))

    def move_line(held_too: bool) -> None:
        slot.late_after = 20
        timetable.save_slot(slot, [], staff, held_too=held_too)

    def backdate_membership() -> None:
        newcomer = Person.objects.exclude(memberships__gallery=gallery)[0]
        memberships.join(gallery, [newcomer.pk], None, since=slot.first_day)

    writes: dict[str, Callable[[], object]] = {
        "a check-in at a staff camera": lambda: check_ins.seen_by_staff_cameras(
            [check_ins.Arrival(running, person.pk, now, None)]
        ),
        "a check-in at a kiosk": lambda: self_service.arrive(door, person.pk, timezone.now(), [running], {}),
        "a mark by hand": lambda: decisions.decide(meeting, [person.pk], Status.EXCUSED, staff, "Ill"),
        "leave for the past fortnight": excuse,
        "a change to the timetable": partial(move_line, held_too=False),
        "the same, for its 200 held meetings too": partial(move_line, held_too=True),
        "removing a member": lambda: memberships.leave(gallery, [person.pk], staff),
        "adding a member from 200 meetings ago": backdate_membership,
        "erasure": lambda: erase(person, staff),
        "the scheduler's look at the clock": marks.follow_the_clock,
    }
    for label, write in writes.items():
        timed(label, write, 3)
    transaction.set_rollback(True)


def measure(*parts: str) -> None:
    marks.follow_the_clock()
    gallery, staff = Gallery.objects.get(name="Large"), account(Role.STAFF)
    gallery.staff.add(staff)
    Gallery.objects.update(threshold=85)
    meeting, person = gallery.meetings.held()[190], gallery.roster()[0]
    if "writes" in parts:
        measure_judging(meeting)
        measure_writes(gallery, meeting, person, staff)
    if "pages" in parts:
        measure_pages(gallery, meeting, person, staff)
    if "features" in parts:
        campus_features.measure()
