import pytest

from faceweb.devices.models import Key, Room
from faceweb.galleries.models import Gallery
from tests.site.records import (
    MONDAY,
    at_kiosk,
    consenting,
    group,
    moment,
    register,
    slot,
)
from tests.site.registers.steps import PHYSICS, WEDNESDAY, meeting_at, save_line


def test_perfect_attendance_at_ones_own_lab_reads_a_hundred_per_cent(clock, gallery, staff, ada, alan):
    for person, hour in ((ada, 9), (alan, 11)):
        staff.post(f"{PHYSICS}groups/new/", {"name": person.name, "since": MONDAY, "person": person.pk})
        lab = gallery.groups.get(name=person.name)
        save_line(staff, starts=f"{hour}:00", ends=f"{hour + 1}:00", groups=lab.pk)
    at_kiosk(gallery, ada, clock.set(moment(9))), at_kiosk(gallery, alan, clock.set(moment(11)))
    clock.set(moment(13))
    assert [row.tally.percent for row in staff.get(f"{PHYSICS}reports/").context["rows"]] == [100, 100]


def test_someone_who_changes_group_after_both_labs_keeps_the_one_mark(clock, gallery, staff, ada, alan):
    early, late = group(gallery, "Early", alan), group(gallery, "Late", ada)
    first, second = meeting_at(gallery, 9, 10, groups=[early]), meeting_at(gallery, 11, 12, groups=[late])
    at_kiosk(gallery, alan, clock.set(moment(9))), at_kiosk(gallery, ada, clock.set(moment(11)))
    clock.set(moment(13))
    staff.post(f"{PHYSICS}groups/{late.pk}/", {"name": "Late", "since": MONDAY})
    staff.post(f"{PHYSICS}groups/{early.pk}/", {"name": "Early", "since": MONDAY, "person": [ada.pk, alan.pk]})
    assert (register(first), register(second)) == ({"Alan": "present"}, {"Ada": "present"})


def test_a_rooms_kiosk_serves_each_gallery_also_where_two_overlap(clock, gallery, hall, ada, alan):
    maths = Gallery.objects.create(name="Maths")
    kurt = consenting("Kurt", maths)
    maths.memberships.create(person=ada)
    lecture = meeting_at(gallery, 9, 10, room=hall)
    beside, after = meeting_at(maths, 9, 10, room=hall), meeting_at(maths, 10, 11, room=hall)
    for person in (ada, alan, kurt):
        at_kiosk(hall, person, clock.set(moment(9)))
    at_kiosk(hall, ada, clock.set(moment(10)))
    clock.set(moment(11))
    assert register(lecture) == {"Ada": "present", "Alan": "present"}
    assert register(beside) == {"Ada": "present", "Kurt": "present"}
    assert register(after) == {"Ada": "present", "Kurt": "absent"}


@pytest.mark.parametrize("check_out", [False, True])
def test_a_look_near_the_end_of_a_shift_does_not_count_for_the_next(clock, gallery, hall, ada, alan, check_out):
    gallery.check_out = check_out
    early, late = meeting_at(gallery, 8, 14, room=hall), meeting_at(gallery, 14, 22, room=hall)
    at_kiosk(hall, ada, clock.set(moment(8)))
    at_kiosk(hall, ada, clock.set(moment(13, 50))), at_kiosk(hall, alan, clock.now)
    assert (register(early), register(late)) == ({"Ada": "present"}, {"Alan": "present"})


def test_devices_shows_whether_each_is_online_and_when_it_was_last_heard(clock, gallery, staff):
    Key.issue(gallery, "Door", "kiosk", None)
    Key.objects.update(last_heard=clock.now)
    assert ">Online<" in staff.get(f"{PHYSICS}devices/").text
    clock.set(moment(8))
    page = staff.get(f"{PHYSICS}devices/").text
    assert ">Offline<" in page
    assert "Last online 24 Mar 2025, 07:00" in page


def test_a_new_room_for_the_line_keeps_todays_register(clock, gallery, staff, hall, ada, alan):
    line = slot(gallery, last=WEDNESDAY, weekdays=[0, 1, 2], room=hall)
    at_kiosk(hall, ada, clock.set(moment(9)))
    clock.set(moment(12)), save_line(staff, line, room=Room.objects.create(name="Annex").pk)
    assert register(line.meetings.first()) == {"Ada": "present", "Alan": "absent"}


def test_a_photo_of_the_first_class_takes_nobody_out_of_the_second(clock, gallery, staff, ada):
    first, second = meeting_at(gallery, 9, 10), meeting_at(gallery, 10, 11)
    at_kiosk(gallery, ada, clock.set(moment(9, 55)))
    clock.set(moment(10, 30))
    staff.post(f"/meetings/{first.pk}/room/", {"apply": "", "person": ada.pk})
    clock.set(moment(11))
    assert register(first) == register(second) == {"Ada": "present"}
