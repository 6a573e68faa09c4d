from datetime import time

import pytest

from tests.site.records import (
    at_kiosk,
    consenting,
    moment,
    register,
    slot,
)
from tests.site.registers.steps import PHYSICS, TUESDAY, api_marks, hours_at, meeting_at, set_mark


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

    page, times = f"/meetings/{shift.pk}/marks/{alan.pk}/", {"times": "", "until": "16:00"}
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
    without_arrival = {"times": "", "until": "16:00", "reason": "Left early"}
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
