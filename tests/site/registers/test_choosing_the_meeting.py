from datetime import timedelta

import pytest
from django.urls import reverse

from tests.site.records import (
    at_kiosk,
    cover,
    moment,
    on_camera,
    phase,
    register,
)
from tests.site.registers.steps import PHYSICS, camera_meeting, meeting_at, press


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
    cover(mistake.pk, None, clock.now, clock.now + timedelta(seconds=2), ended=True)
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


def test_taking_attendance_in_an_empty_gallery_starts_no_meeting(gallery, owner):
    page = owner.post(reverse("take_attendance", args=[gallery.slug]), follow=True)
    assert "has no members today" in page.text
    assert not gallery.meetings.exists()
