import pytest
from django.test import Client

from faceweb.devices.models import Key
from faceweb.galleries.models import Gallery
from faceweb.reports.selection import Selection
from tests.site.records import (
    MONDAY,
    at_kiosk,
    moment,
    register,
    slot,
)
from tests.site.registers.steps import PHYSICS, TUESDAY, WEDNESDAY


def test_the_time_away_is_not_missed_and_that_includes_the_morning_before_rejoining(clock, gallery, staff, ada, alan):
    slot(gallery, last=WEDNESDAY, weekdays=[0, 1, 2])
    staff.post(f"{PHYSICS}people/", {"person": alan.pk, "remove": ""})
    for day in (MONDAY, TUESDAY, WEDNESDAY):
        at_kiosk(gallery, ada, clock.set(moment(9, day=day)))
        clock.set(moment(12, day=day))
        if day == TUESDAY:
            staff.post(f"{PHYSICS}people/", {"person": alan.pk, "take_back": ""})
    assert [register(each).get("Alan") for each in gallery.meetings.all()] == [None, None, "absent"]
    for button in ("remove", "take_back"):  # by mistake
        staff.post(f"{PHYSICS}people/", {"person": alan.pk, button: ""})
    assert Selection(gallery).tallies[alan.pk].absent == 1


def test_somebody_added_today_can_be_removed(gallery):
    client = Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Program', 'write', None)}"})
    assert client.post(f"/api/v1{PHYSICS}people/", {"id": "7", "name": "Grace"}, "application/json").status_code == 201
    assert client.delete(f"/api/v1{PHYSICS}people/7/").status_code == 204
    assert client.get(f"/api/v1{PHYSICS}people/").json()["results"] == []


@pytest.mark.parametrize(("zone", "hour"), [("Pacific/Honolulu", 7), ("Pacific/Auckland", 20)])
def test_someone_moved_to_another_time_zone_is_a_member_there_at_once(clock, gallery, staff, ada, zone, hour):
    abroad = Gallery.objects.create(name="Abroad", time_zone=zone)
    abroad.staff.add(staff.user)
    clock.set(moment(hour))
    staff.post(f"{PHYSICS}people/", {"person": ada.pk, "to": abroad.pk})
    assert abroad.today() != gallery.today()
    assert [list(each.members_on(each.today())) for each in (gallery, abroad)] == [[], [ada]]
