from faceweb.accounts.models import Role
from faceweb.attendance import check_ins
from faceweb.backoffice.merging import merge
from faceweb.history.models import Sighting
from tests.conftest import account
from tests.site.records import (
    MONDAY,
    at_kiosk,
    consenting,
    group,
    moment,
    on_camera,
    register,
)
from tests.site.registers.steps import TUESDAY, WEDNESDAY, api_marks, excuse, hours_at, meeting_at, set_mark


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
