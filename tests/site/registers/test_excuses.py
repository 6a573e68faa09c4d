from tests.site.records import (
    MONDAY,
    at_kiosk,
    moment,
    on_camera,
    register,
    slot,
)
from tests.site.registers.steps import TUESDAY, WEDNESDAY, excuse, meeting_at, save_line, set_mark


def test_leave_outlasts_a_change_of_timetable_and_gives_way_when_she_comes(clock, gallery, staff, ada):
    line = slot(gallery, last=WEDNESDAY, weekdays=[0])
    excuse(staff, ada, MONDAY, WEDNESDAY)
    save_line(staff, line, weekdays=[1, 2], starts="11:00", ends="12:00")
    tuesday, wednesday = line.meetings.all()
    on_camera(tuesday, ada, clock.set(moment(11, day=TUESDAY)))
    assert (register(tuesday), register(wednesday)) == ({"Ada": "present"}, {"Ada": "excused"})


def test_staff_can_insist_on_an_excuse_and_the_camera_page_and_room_photo_say_so(clock, gallery, staff, ada):
    lecture = meeting_at(gallery, 9, 10)
    set_mark(staff, lecture, ada, "excused")
    on_camera(lecture, ada, clock.set(moment(9, 5)))
    assert register(lecture) == {"Ada": "present"}
    set_mark(staff, lecture, ada, "excused")
    assert register(lecture) == {"Ada": "excused"}
    assert f'name="present" value="{ada.pk}"' in staff.get(f"/meetings/{lecture.pk}/arrivals/").text
    photo = staff.post(f"/meetings/{lecture.pk}/room/", {"apply": "", "person": ada.pk}, follow=True)
    assert "Ada is in the photo, but keeps the mark that staff gave: Excused" in photo.text


def test_leave_covers_a_night_shift_by_the_day_on_which_it_begins(clock, gallery, staff, ada, alan):
    monday, tuesday = (meeting_at(gallery, 22, 6, day) for day in (MONDAY, TUESDAY))
    excuse(staff, ada, TUESDAY, TUESDAY)
    at_kiosk(gallery, alan, clock.set(moment(22)))
    clock.set(moment(7, day=TUESDAY))
    assert (register(monday)["Ada"], register(tuesday)["Ada"]) == ("absent", "excused")
