from faceweb.galleries.configuration import save_gallery
from tests.site.records import (
    MONDAY,
    at_kiosk,
    moment,
    register,
    slot,
)
from tests.site.registers.steps import DAY, PHYSICS, TUESDAY, WEDNESDAY, press, save_line, set_mark


def test_removing_days_off_revives_only_what_they_cancelled(gallery, staff):
    line = slot(gallery, last=WEDNESDAY, weekdays=[0, 1, 2])
    press(staff, line.meetings.get(day=MONDAY), "cancel")
    staff.post(f"{PHYSICS}timetable/", {"first_day": MONDAY, "last_day": WEDNESDAY, "reason": "Strike"})
    save_line(staff, line, weekdays=[0, 2])
    staff.post(f"{PHYSICS}days-off/{gallery.days_off.get().pk}/remove/")
    assert [each.day for each in gallery.meetings.not_cancelled()] == [WEDNESDAY]


def test_unticking_and_ticking_a_weekday_brings_its_meeting_back_with_its_marks(gallery, staff, ada):
    line = slot(gallery, last=WEDNESDAY, weekdays=[0, 1, 2])
    set_mark(staff, line.meetings.get(day=TUESDAY), ada, "excused")
    save_line(staff, line, weekdays=[0])
    assert gallery.meetings.not_cancelled().count() == 1
    save_line(staff, line)
    assert [register(each) for each in gallery.meetings.not_cancelled()] == [{}, {"Ada": "excused"}, {}]


def test_changing_todays_times_changes_todays_meeting_and_its_marks(clock, gallery, staff, ada):
    line = slot(gallery, last=WEDNESDAY, weekdays=[0, 1, 2])
    at_kiosk(gallery, ada, clock.set(moment(9, 20)))
    assert "3 meetings changed" in save_line(staff, line, starts="09:30", ends="10:30").text
    today = line.meetings.first()
    assert (today.starts, register(today)) == (moment(9, 30), {"Ada": "present"})


def test_weekdays_with_no_last_day_are_refused(gallery, staff):
    assert "Give the last day" in save_line(staff, last_day="").text
    assert not gallery.meetings.exists()


def test_a_new_time_zone_moves_the_meetings_to_come_and_leaves_the_past(clock, gallery, ada, alan):
    line = slot(gallery, last=TUESDAY, weekdays=[0, 1])
    at_kiosk(gallery, ada, clock.set(moment(9)))
    clock.set(moment(12))
    gallery.time_zone = "America/New_York"
    save_gallery(gallery, None)
    monday, tuesday = line.meetings.all()
    assert (monday.starts, tuesday.starts) == (moment(9), moment(13, day=TUESDAY))
    assert register(monday) == {"Ada": "present", "Alan": "absent"}


def test_meetings_open_again_after_the_clock_was_ten_days_ahead(clock, gallery, ada, alan):
    line = slot(gallery, last=MONDAY + 9 * DAY, weekdays=range(7))
    today = line.meetings.first()
    at_kiosk(gallery, ada, clock.set(moment(9)))
    clock.set(moment(9, 1, MONDAY + 10 * DAY))
    assert {each.state for each in line.meetings.all()} == {"closed"}
    clock.set(moment(9, 2))
    assert ({each.state for each in line.meetings.all()}, register(today)) == ({"open"}, {"Ada": "present"})
    at_kiosk(gallery, alan, clock.set(moment(9, day=TUESDAY)))
    clock.set(moment(10, day=TUESDAY))
    assert register(line.meetings.get(day=TUESDAY)) == {"Ada": "absent", "Alan": "present"}
