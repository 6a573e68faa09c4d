"""Ordinary days that must give the right register, as staff and programs go through them."""

from datetime import time, timedelta

import pytest
from django.test import Client

from faceweb.accounts.models import Role
from faceweb.attendance import check_ins
from faceweb.backoffice.merging import merge
from faceweb.devices.models import Key, Room
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.history.models import Sighting
from faceweb.reports.selection import Selection
from faceweb.schedule.models import Meeting
from tests.conftest import account, signed_in
from tests.site.records import (
    MONDAY,
    Clock,
    at_kiosk,
    consenting,
    group,
    moment,
    on_camera,
    phase,
    register,
    slot,
)

DAY = timedelta(days=1)
TUESDAY, WEDNESDAY = MONDAY + DAY, MONDAY + 2 * DAY
PHYSICS = "/galleries/physics/"


@pytest.fixture
def clock(db, time_machine):
    return Clock(time_machine)


@pytest.fixture
def gallery(clock):
    return Gallery.objects.create(name="Physics")


@pytest.fixture
def ada(gallery):
    return consenting("Ada", gallery)


@pytest.fixture
def alan(gallery):
    return consenting("Alan", gallery)


@pytest.fixture
def staff(gallery):
    user = account("staff", Role.STAFF)
    gallery.staff.add(user)
    return signed_in(user)


@pytest.fixture
def hall(db):
    return Room.objects.create(name="Hall")


@pytest.fixture
def works(gallery):
    gallery.check_out = True
    save_gallery(gallery, None)
    return gallery


def meeting_at(gallery, starts, ends, day=MONDAY, **more):
    return slot(gallery, day, starts=time(starts), ends=time(ends), **more).meetings.get()


def press(staff, meeting, button):
    return staff.post(f"/meetings/{meeting.pk}/state/", {button: ""})


def set_mark(staff, meeting, person, status):
    staff.post(meeting.get_absolute_url(), {"person": person.pk, "status": status})


def excuse(staff, person, first, last):
    staff.post(f"{PHYSICS}reports/people/{person.pk}/", {"first_day": first, "last_day": last, "reason": "Ill"})


def save_line(staff, line=None, **changes):
    fields = {"title": "Lecture", "starts": "09:00", "ends": "10:00", "opens_early": 15, "late_after": 10}
    days = {"weekdays": [0, 1, 2], "first_day": MONDAY, "last_day": WEDNESDAY}
    return staff.post(f"{PHYSICS}timetable/{line.pk if line else 'new'}/", fields | days | changes, follow=True)


def camera_meeting(response):
    """The meeting whose camera a button led to."""
    assert response.url.endswith("/camera/")
    return Meeting.objects.get(pk=response.url.split("/")[2])


def api_marks(gallery, meeting, **body):
    client = Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Program', 'write', None)}"})
    return client.post(f"/api/v1{PHYSICS}meetings/{meeting.pk}/marks/", body, "application/json")


def hours_at(meeting, person):
    mark = meeting.marks.get(person=person)
    return "incomplete" if mark.incomplete else mark.hours


# Choosing the meeting


def test_a_camera_started_early_marks_the_class_that_is_coming(clock, gallery, staff, ada, alan):
    lecture = meeting_at(gallery, 9, 10)
    clock.set(moment(8, 40))
    chosen = camera_meeting(staff.post(f"{PHYSICS}take-attendance/"))
    on_camera(chosen, ada, clock.now), on_camera(chosen, alan, clock.set(moment(9, 25)))
    clock.set(moment(10))
    assert (gallery.meetings.get(), phase(lecture)) == (lecture, "closed")
    assert register(lecture) == {"Ada": "present", "Alan": "late"}


def test_of_two_classes_back_to_back_the_chosen_one_gets_the_marks(clock, gallery, staff, ada, alan):
    first, second = meeting_at(gallery, 9, 10), meeting_at(gallery, 10, 11)
    on_camera(first, alan, clock.set(moment(9)))
    clock.set(moment(9, 52))
    choice = staff.post(f"{PHYSICS}take-attendance/", follow=True).text
    assert all(f"/meetings/{each.pk}/camera/" in choice for each in (first, second))
    on_camera(second, ada, clock.now)
    clock.set(moment(11))
    assert register(first) == {"Ada": "absent", "Alan": "present"}
    assert register(second) == {"Ada": "present", "Alan": "absent"}


def test_after_finish_a_latecomer_is_added_by_reopening(clock, gallery, staff, ada, alan):
    lecture = meeting_at(gallery, 9, 10)
    on_camera(lecture, ada, clock.set(moment(9)))
    clock.set(moment(9, 15)), press(staff, lecture, "finish")
    assert register(lecture) == {"Ada": "present", "Alan": "absent"}
    clock.set(moment(9, 30))
    assert "Reopen" in staff.post(f"{PHYSICS}take-attendance/", follow=True).text
    on_camera(camera_meeting(staff.post(f"/meetings/{lecture.pk}/state/", {"reopen": "camera"})), alan, clock.now)
    assert (gallery.meetings.count(), register(lecture)) == (1, {"Ada": "present", "Alan": "late"})


@pytest.mark.parametrize("sees_someone", [False, True])
def test_a_camera_opened_by_mistake_makes_nobody_absent(clock, gallery, staff, ada, alan, sees_someone):
    mistake = camera_meeting(staff.post(f"{PHYSICS}take-attendance/"))
    check_ins.cover(mistake.pk, None, clock.now, clock.now + timedelta(seconds=2), ended=True)
    if sees_someone:
        on_camera(mistake, ada, clock.now)
    else:
        press(staff, mistake, "finish")
    clock.set(moment(12))
    assert "absent" not in register(mistake).values()


def test_reopening_a_class_takes_no_check_in_from_the_classes_after_it(clock, gallery, staff, ada, alan):
    first, second = meeting_at(gallery, 9, 10), meeting_at(gallery, 10, 11)
    at_kiosk(gallery, ada, clock.set(moment(9))), at_kiosk(gallery, ada, clock.set(moment(10, 5)))
    clock.set(moment(12)), press(staff, first, "reopen")
    at_kiosk(gallery, alan, clock.now)
    assert register(first) == {"Ada": "present", "Alan": "late"}
    assert register(second) == {"Ada": "present", "Alan": "absent"}
    assert first.marks.get(person=ada).last_seen == moment(9)


# Groups and rooms


def test_perfect_attendance_at_ones_own_lab_reads_a_hundred_per_cent(clock, gallery, staff, ada, alan):
    for person, hour in ((ada, 9), (alan, 11)):
        staff.post(f"{PHYSICS}groups/new/", {"name": person.name, "since": MONDAY, "person": person.pk})
        lab = gallery.groups.get(name=person.name)
        save_line(staff, starts=f"{hour}:00", ends=f"{hour + 1}:00", groups=lab.pk)
    at_kiosk(gallery, ada, clock.set(moment(9))), at_kiosk(gallery, alan, clock.set(moment(11)))
    clock.set(moment(13))
    assert [tally.percent for _, tally, _, _ in staff.get(f"{PHYSICS}reports/").context["rows"]] == [100, 100]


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
    assert "Last heard 24 Mar 2025, 07:00" in page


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


# Excuses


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
    assert "Ada is in the photo, but stays excused" in photo.text


def test_leave_covers_a_night_shift_by_the_day_on_which_it_begins(clock, gallery, staff, ada, alan):
    monday, tuesday = (meeting_at(gallery, 22, 6, day) for day in (MONDAY, TUESDAY))
    excuse(staff, ada, TUESDAY, TUESDAY)
    at_kiosk(gallery, alan, clock.set(moment(22)))
    clock.set(moment(7, day=TUESDAY))
    assert (register(monday)["Ada"], register(tuesday)["Ada"]) == ("absent", "excused")


# The timetable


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


# Corrections


def test_wrong_person_keeps_times_and_staffs_mark_and_is_logged_and_undone(clock, gallery, staff, ada, alan):
    lecture = meeting_at(gallery, 9, 10)
    sighting = on_camera(lecture, ada, clock.set(moment(9)))
    check_ins.still_there({sighting.check_ins.get(): clock.set(moment(9, 45))})
    set_mark(staff, lecture, ada, "late")
    staff.post(f"/sightings/{sighting.pk}/", {"person": alan.pk})
    assert (register(lecture), hours_at(lecture, alan)) == ({"Ada": "late", "Alan": "present"}, 0.75)
    assert "A sighting was corrected." in staff.get(f"/meetings/{lecture.pk}/marks/{alan.pk}/").text
    staff.post(f"/sightings/{sighting.pk}/", {"undo": ""})
    assert (register(lecture), hours_at(lecture, ada)) == ({"Ada": "late"}, 0.75)


def test_undoing_a_correction_checks_in_nobody_who_was_only_seen(clock, gallery, staff, ada, alan):
    lab = meeting_at(gallery, 9, 10, groups=[group(gallery, "Lab", alan)])
    at_kiosk(gallery, ada, clock.set(moment(9)))
    staff.post(f"/sightings/{Sighting.objects.get().pk}/", {"person": alan.pk})
    assert register(lab) == {"Alan": "present"}
    staff.post(f"/sightings/{Sighting.objects.get().pk}/", {"undo": ""})
    assert not gallery.check_ins.filter(withdrawn=False).exists()


def test_a_correction_also_mends_the_next_meeting(clock, gallery, staff, ada):
    first, second = meeting_at(gallery, 9, 10), meeting_at(gallery, 10, 11)
    mistake = on_camera(first, ada, clock.set(moment(9)))
    at_kiosk(gallery, ada, clock.set(moment(9, 55)))
    staff.post(f"/sightings/{mistake.pk}/", {"person": ""})
    assert (register(first), register(second)) == ({}, {"Ada": "present"})


def test_a_sighting_after_midnight_can_go_to_someone_on_their_last_night(clock, gallery, staff, ada, alan):
    night = meeting_at(gallery, 22, 6)
    alan.memberships.update(until=MONDAY)
    mistake = on_camera(night, ada, clock.set(moment(1, day=TUESDAY)))
    staff.post(f"/sightings/{mistake.pk}/", {"person": alan.pk})
    assert register(night) == {"Alan": "late"}


def test_clear_takes_back_staffs_mark_and_then_the_cameras_and_can_be_undone(clock, gallery, staff, ada):
    lecture = meeting_at(gallery, 9, 10)
    on_camera(lecture, ada, clock.set(moment(9)))
    set_mark(staff, lecture, ada, "absent"), set_mark(staff, lecture, ada, "")
    assert register(lecture) == {"Ada": "present"}
    set_mark(staff, lecture, ada, "")
    assert register(lecture) == {}
    page = f"/meetings/{lecture.pk}/marks/{ada.pk}/"
    assert "The mark was cleared." in staff.get(page).text
    staff.post(page, {"undo": lecture.decisions.get(withdrawn=False).pk})
    assert lecture.marks.get().first_seen == moment(9)


def test_merging_keeps_the_times_marks_leave_and_periods_of_both(clock, gallery, staff, ada, alan):
    double = consenting("Double", gallery)
    ada.memberships.update(since=MONDAY)
    double.memberships.update(until=MONDAY)
    seen, cleared, decided = (meeting_at(gallery, hour, hour + 1) for hour in (9, 11, 13))
    coming = meeting_at(gallery, 9, 10, WEDNESDAY)
    on_camera(seen, double, clock.set(moment(9))), on_camera(seen, ada, clock.set(moment(9, 30)))
    on_camera(cleared, ada, clock.set(moment(11)))
    clock.set(moment(15))
    set_mark(staff, cleared, double, ""), set_mark(staff, decided, ada, "present")
    api_marks(gallery, decided, person_id="double", arrived=moment(13, 15), left=moment(14), reason="On paper")
    excuse(staff, double, WEDNESDAY, WEDNESDAY)
    merge(ada, double, account("administrator", Role.ADMINISTRATOR))
    assert [register(each).get("Ada") for each in (seen, cleared, decided, coming)] == [
        "present",
        "present",
        "late",
        "excused",
    ]
    assert (hours_at(seen, ada), hours_at(decided, ada), ada.memberships.get().until) == (0.5, 0.75, None)
    staff.post(f"/meetings/{decided.pk}/marks/{ada.pk}/", {"restore": decided.decisions.get(withdrawn=True).pk})
    assert register(decided)["Ada"] == "present"


# Members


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


# Work hours


def test_a_working_day_with_a_break_a_forgotten_check_out_and_a_mark_by_hand(clock, works, staff, ada, alan):
    grace, shift = consenting("Grace", works), meeting_at(works, 9, 17)

    def inside():
        return [mark.person for mark in staff.get(f"{PHYSICS}reports/in/").context["marks"]]

    def timesheet():
        return staff.get(f"{PHYSICS}reports/timesheet/?month=2025-03").context["sheet"]

    at_kiosk(works, ada, clock.set(moment(9))), at_kiosk(works, alan, clock.now)
    set_mark(staff, shift, grace, "present")
    assert at_kiosk(works, ada, clock.set(moment(11))).offers[0].label == "Check out"
    assert inside() == [ada, alan, grace]
    at_kiosk(works, ada, clock.set(moment(12)), "Check out")
    assert inside() == [alan, grace]
    assert at_kiosk(works, ada, clock.set(moment(12, 30))).offers[0].label == "Check in again"
    at_kiosk(works, ada, clock.now, "Check in again"), at_kiosk(works, ada, clock.set(moment(17, 30)), "Check out")
    clock.set(moment(8, day=TUESDAY))
    assert [(line.days_present, line.hours, line.to_check) for line in timesheet().lines] == [
        (1, 8, 0),
        (1, 0, 1),
        (1, 0, 1),
    ]

    page, times = f"/meetings/{shift.pk}/marks/{alan.pk}/", {"times": "", "until": "2025-03-24T16:00"}
    assert staff.post(page, times).context["form"].errors.keys() == {"reason"}
    staff.post(page, times | {"reason": "Forgot"})
    given = {"person_id": "grace", "arrived": "2025-03-24T09:00", "left": "2025-03-24T13:00", "break_minutes": 30}
    assert api_marks(works, shift, **given).status_code == 409
    assert api_marks(works, shift, **given, reason="On paper").json()["hours"] == 3.5
    assert (inside(), timesheet().hours) == ([], 18.5)


def test_a_program_can_send_the_arrival_and_the_departure_apart(clock, works, staff, ada):
    shift = meeting_at(works, 9, 17)
    api_marks(works, shift, person_id="ada", arrived=clock.set(moment(9, 30)), reason="Turnstile")
    mark = api_marks(works, shift, person_id="ada", left=clock.set(moment(17)), reason="Turnstile").json()
    assert (mark["status"], mark["hours"]) == ("late", 7.5)
    without_arrival = {"times": "", "until": "2025-03-24T16:00", "reason": "Left early"}
    assert "No camera saw them arrive" in staff.post(f"/meetings/{shift.pk}/marks/{ada.pk}/", without_arrival).text


def test_using_both_kiosks_at_one_door_is_using_one(clock, works, hall, ada):
    shift = meeting_at(works, 9, 17, room=hall)
    at_kiosk(hall, ada, clock.set(moment(9))), at_kiosk(works, ada, clock.set(moment(9, 1)))
    at_kiosk(hall, ada, clock.set(moment(16, 45)), "Check out")
    at_kiosk(works, ada, clock.set(moment(16, 46)))
    assert (hours_at(shift, ada), shift.marks.get().left) == (7.75, True)


@pytest.mark.parametrize(("hour", "tap"), [(2, "Check out"), (7, "I am leaving, not arriving")])
def test_a_night_in_an_office_that_never_closes_belongs_to_its_first_day(clock, works, ada, hour, tap):
    monday, tuesday = slot(works, last=TUESDAY, starts=time(0), ends=time(23, 59), weekdays=[0, 1]).meetings.all()
    at_kiosk(works, ada, clock.set(moment(22)))
    at_kiosk(works, ada, clock.set(moment(hour, day=TUESDAY)), tap)
    tuesday.refresh_from_db()
    assert (hours_at(monday, ada), register(tuesday), tuesday.held) == (2 + hour, {}, False)


def test_a_forgotten_check_out_does_not_run_into_the_next_day(clock, works, ada):
    monday, tuesday = slot(works, last=TUESDAY, starts=time(0), ends=time(23, 59), weekdays=[0, 1]).meetings.all()
    at_kiosk(works, ada, clock.set(moment(9))), at_kiosk(works, ada, clock.set(moment(9, day=TUESDAY)))
    at_kiosk(works, ada, clock.set(moment(17, day=TUESDAY)), "Check out")
    assert (hours_at(monday, ada), hours_at(tuesday, ada)) == ("incomplete", 8)
