"""A program keeps a gallery's groups, timetable, leave and hours."""

from datetime import date, time, timedelta

import pytest
from django.test import Client

from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from tests.site.records import MONDAY, consenting, group, moment, on_camera, register, slot

ROOT = "/api/v1/galleries/physics/"
TUESDAY = MONDAY + timedelta(days=1)
LECTURE = {"title": "Lecture", "first_day": MONDAY, "starts": "09:00", "ends": "10:00"}


class Program:
    def __init__(self, gallery):
        self.client = Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Program', 'write', None)}"})

    def send(self, verb, path, status=200, **body):
        response = getattr(self.client, verb)(ROOT + path, body, content_type="application/json")
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    def column(self, path, field):
        return [row[field] for row in self.client.get(ROOT + path).json()["results"]]


@pytest.fixture
def program(gallery):
    return Program(gallery)


def test_a_timetable_with_a_group_and_a_room_gives_meetings(program, ada, alan, hall):
    lab = program.send("post", "groups/", 201, name="Lab", members=["ada"])["id"]
    weekly = LECTURE | {"last_day": TUESDAY, "weekdays": [0, 1], "room": "Hall", "groups": [lab]}
    line = program.send("post", "timetable/", 201, **weekly)["id"]
    program.send("patch", f"timetable/{line}/", starts="08:30")
    [today] = program.column("meetings/?day=today", "id")
    meeting = program.send("get", f"meetings/{today}/")
    assert (meeting["starts"], meeting["room"], meeting["groups"]) == ("2025-03-24T08:30:00Z", "Hall", [lab])
    assert program.column(f"meetings/?since={TUESDAY}", "day") == [str(TUESDAY)]
    assert program.send("patch", f"groups/{lab}/", name="Lab A")["members"] == ["ada"]
    assert program.send("patch", f"groups/{lab}/", members=["alan"]) == {
        "id": lab,
        "name": "Lab A",
        "members": ["alan"],
    }
    program.send("delete", f"groups/{lab}/", 409)
    program.send("delete", f"timetable/{line}/", 204)
    program.send("delete", f"groups/{lab}/", 204)
    assert program.column("meetings/", "id") == []


def test_a_single_meeting_can_move_to_another_day(program):
    line = program.send("post", "timetable/", 201, **LECTURE)["id"]
    program.send("patch", f"timetable/{line}/", first_day=TUESDAY)
    assert program.column("meetings/", "day") == [str(TUESDAY)]


def test_the_rules_of_the_pages_hold(program, gallery, ada):
    group(gallery, "Lab")
    backwards = {"first_day": TUESDAY, "last_day": MONDAY, "reason": "Snow"}
    for verb, path, body, field in (
        ("post", "groups/", {"name": "LAB"}, "name"),
        ("post", "groups/", {"name": "New", "members": ["nobody"]}, "members"),
        ("post", "timetable/", LECTURE | {"weekdays": [0]}, "last_day"),
        ("post", "timetable/", LECTURE | {"ends": "09:00"}, "ends"),
        ("post", "days-off/", backwards, "last_day"),
        ("post", "leave/", backwards | {"person_id": "ada"}, "last_day"),
        ("patch", "", {"time_zone": "Nowhere"}, "time_zone"),
        ("get", "hours/?day=soon", {}, "day"),
    ):
        assert list(program.send(verb, path, 400, **body)["error"]["fields"]) == [field]
    assert gallery.groups.count() == 1


def test_settings_days_off_and_cancelling_change_the_meetings(program, gallery):
    meeting = slot(gallery, TUESDAY).meetings.get().pk
    assert program.send("patch", "", time_zone="Europe/Paris", strictness="strictest")["strictness"] == "standard"
    assert program.column("meetings/", "starts") == ["2025-03-25T08:00:00Z"]
    days = program.send("post", "days-off/", 201, first_day=TUESDAY, reason="Snow")["id"]
    assert program.column("meetings/", "phase") == ["cancelled"]
    assert [program.column(f"days-off/?day={day}", "id") for day in (MONDAY, TUESDAY)] == [[], [days]]
    program.send("delete", f"days-off/{days}/", 204)
    phases = [program.send("patch", f"meetings/{meeting}/", cancelled=each)["phase"] for each in (True, False)]
    assert phases == ["cancelled", "upcoming"]
    program.send("post", f"meetings/{meeting}/close/", 409)


def test_leave_excuses_until_it_is_withdrawn(program, gallery, clock, ada, alan):
    meeting = slot(gallery).meetings.get()
    leave = program.send("post", "leave/", 201, person_id="ada", first_day=MONDAY, reason="Ill")["id"]
    clock.set(moment(9, 30))
    assert program.send("post", f"meetings/{meeting.pk}/close/")["phase"] == "closed"
    assert register(meeting) == {"Ada": "excused", "Alan": "absent"}
    queries = ("day=today", "person_id=ada", f"day={TUESDAY}", "person_id=alan")
    assert [program.column(f"leave/?{query}", "id") for query in queries] == [[leave], [leave], [], []]
    program.send("delete", f"leave/{leave}/", 204)
    assert register(meeting)["Ada"] == "absent"


def test_hours_are_filtered_and_paged(program, gallery, clock, ada, alan):
    meeting, lab = slot(gallery, ends=time(17)).meetings.get(), group(gallery, "Lab", alan)
    clock.set(moment(18))
    for person, left in (("ada", "17:00"), ("alan", "12:30")):
        times = {"arrived": f"{MONDAY}T09:00", "left": f"{MONDAY}T{left}"}
        program.send("post", f"meetings/{meeting.pk}/marks/", person_id=person, reason="Paper sheet", **times)
    queries = ("day=today", "person_id=ada", f"group={lab.pk}", f"day={TUESDAY}")
    assert [program.column(f"hours/?{query}", "hours") for query in queries] == [[8, 3.5], [8], [3.5], []]
    second_page = program.client.get(program.client.get(ROOT + "hours/?limit=1").json()["next"]).json()
    assert ([row["person"] for row in second_page["results"]], second_page["next"]) == (["Alan"], None)


def test_days_are_those_of_the_gallery(program, gallery, clock, ada):
    program.send("patch", "", time_zone="Pacific/Auckland")
    gallery.refresh_from_db()
    on_camera(slot(gallery, TUESDAY).meetings.get(), ada, clock.set(moment(20)))
    for path in ("meetings", "sightings"):
        days = ("today", TUESDAY, MONDAY, date.min, date.max)
        assert [len(program.column(f"{path}/?day={day}", "id")) for day in days] == [1, 1, 0, 0, 0]


def test_nothing_of_another_gallery_can_be_read_changed_or_named(program):
    other = Gallery.objects.create(name="Chemistry")
    stranger = consenting("Stranger", other)
    line, lab, days = slot(other), group(other, "Lab", stranger), {"first_day": MONDAY, "last_day": MONDAY}
    meeting = f"meetings/{line.meetings.get().pk}/"
    for path, verbs in {
        f"groups/{lab.pk}/": ("get", "patch", "delete"),
        f"timetable/{line.pk}/": ("get", "patch", "delete"),
        f"days-off/{other.days_off.create(**days).pk}/": ("delete",),
        f"leave/{other.leave.create(person=stranger, **days).pk}/": ("delete",),
        meeting: ("get", "patch"),
        f"{meeting}close/": ("post",),
        f"hours/?group={lab.pk}": ("get",),
    }.items():
        for verb in verbs:
            program.send(verb, path, 404)
    assert not any(
        program.column(f"{path}/", "id") for path in ("groups", "timetable", "days-off", "leave", "meetings")
    )
    program.send("post", "leave/", 404, person_id="stranger", reason="Ill", **days)
    program.send("post", "groups/", 400, name="Mine", members=["stranger"])
    program.send("post", "timetable/", 400, groups=[lab.pk], **LECTURE)
