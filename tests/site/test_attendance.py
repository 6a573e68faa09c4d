import io
from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from faceweb.attendance import corrections, decisions
from faceweb.attendance.models import Mark, Status
from faceweb.devices.models import Key
from faceweb.enrolment import learning
from faceweb.galleries import memberships
from faceweb.history.models import Sighting, Snapshot
from faceweb.recognisers.models import model_in_use
from faceweb.schedule import timetable
from faceweb.schedule.models import DaysOff
from recognition.images import to_jpeg
from tests import faces
from tests.conftest import add_person, trained
from tests.site.records import MINUTE, at_kiosk, cover, phase, register, see, slot


@pytest.fixture
def meeting(gallery):
    """It is long over, so once anybody is seen there, the rest are absent."""
    return slot(gallery).meetings.get()


def test_wall_clock_times_hold_across_daylight_saving(gallery):
    weekly = slot(gallery, last=date(2025, 3, 31), weekdays=[0])
    assert [each.starts for each in weekly.meetings.all()] == [
        datetime(2025, 3, 24, 9, tzinfo=UTC),
        datetime(2025, 3, 31, 8, tzinfo=UTC),
    ]


def test_a_night_shift_crosses_midnight_and_the_change_of_clocks(gallery):
    shift = slot(gallery, date(2025, 3, 29), starts=time(22), ends=time(6)).meetings.get()
    assert (shift.day, shift.ends - shift.starts) == (date(2025, 3, 29), timedelta(hours=7))


def test_dates_are_the_gallerys_own(gallery, owner):
    gallery.time_zone = "Pacific/Auckland"
    gallery.save()
    assert "Mon 24 Mar 2025, 09:00" in owner.get(slot(gallery).meetings.get().get_absolute_url()).text


def test_days_off_cancel_meetings_and_a_changed_slot_keeps_those_held(gallery, ada):
    weekly = slot(gallery, last=date(2025, 4, 7), weekdays=[0])
    see(weekly.meetings.first(), ada, 0)
    holiday = DaysOff(gallery=gallery, first_day=date(2025, 3, 1), last_day=date(2025, 3, 31), reason="Holiday")
    timetable.add_days_off(holiday, None)
    assert [each.cancelled for each in weekly.meetings.all()] == [False, True, False]
    timetable.remove_days_off(holiday, None)
    weekly.weekdays = [1]
    timetable.save_slot(weekly, [], None)
    assert [(each.day.day, each.cancelled) for each in weekly.meetings.all()] == [(24, False), (25, False), (1, False)]


def test_lateness_is_judged_at_the_first_sighting_and_a_second_glance_changes_nothing(meeting, ada, alan, owner):
    at_kiosk(meeting.gallery, ada, meeting.starts - 20 * MINUTE), see(meeting, alan, 11)
    assert register(meeting) == {"Ada": "absent", "Alan": "late"}
    see(meeting, ada, 10), see(meeting, ada, 55)
    assert register(meeting) == {"Ada": "present", "Alan": "late"}
    assert "2025-03-24,1815,Ada Lovelace,2025-03-24 09:10,2025-03-24 09:55,0.75" in (
        owner.get("/galleries/physics/hours.csv").text
    )


def test_the_camera_never_overrides_staff_and_every_change_is_kept(meeting, ada, owner):
    see(meeting, ada, 0)
    owner.post(meeting.get_absolute_url(), {"person": ada.pk, "status": "absent", "reason": "Left at once"})
    see(meeting, ada, -5)
    assert register(meeting) == {"Ada": "absent"}
    changes = meeting.changes.values_list("status", "by__username", "reason")
    assert list(changes) == [("absent", "owner", "Left at once"), ("present", None, "")]


def test_the_rest_turn_absent_at_the_close_but_only_within_their_membership(gallery, meeting, ada, alan, owner):
    excused, newcomer = add_person(gallery, "Grace"), add_person(gallery, "Newcomer")
    newcomer.memberships.update(since=date(2025, 3, 25))
    owner.post(f"/galleries/physics/reports/people/{excused.pk}/", {"first_day": "2025-03-24", "reason": "Dentist"})
    see(meeting, ada, 0)
    assert register(meeting) == {"Ada": "present", "Alan": "absent", "Grace": "excused"}


def test_nobody_is_absent_from_a_meeting_that_was_cancelled_or_never_taken(gallery, meeting, ada, alan, owner):
    decisions.decide(meeting, [ada.pk], "excused", owner.user)
    cancelled = slot(gallery, date(2025, 3, 25)).meetings.get()
    see(cancelled, ada, 0)
    owner.post(f"/meetings/{cancelled.pk}/state/", {"cancel": ""})
    assert not Mark.objects.filter(status="absent").exists()


@pytest.mark.parametrize(
    ("stretches", "state"), [([(-15, 30), (31, 60)], "closed"), ([(0, 20), (40, 60)], "to confirm")]
)
def test_staff_must_confirm_if_the_kiosk_was_offline(gallery, meeting, ada, alan, owner, stretches, state):
    Key.issue(gallery, "Door", "kiosk", None)
    Key.objects.update(created=meeting.opens)
    for since, until in stretches:
        stretch = meeting.starts + since * MINUTE, meeting.starts + until * MINUTE
        cover(meeting.pk, Key.objects.get().pk, *stretch, ended=True)
    at_kiosk(gallery, alan, meeting.starts)
    meeting.refresh_from_db()
    assert (meeting.state, "Ada" in register(meeting)) == (state, state == "closed")
    owner.post(f"/meetings/{meeting.pk}/state/", {"close": ""})
    assert register(meeting) == {"Ada": "absent", "Alan": "present"}


def test_back_to_back_meetings_share_a_kiosk_and_the_next_cannot_be_closed_early(gallery, meeting, ada, alan, owner):
    following = slot(gallery, starts=time(10), ends=time(11)).meetings.get()
    Key.issue(gallery, "Door", "kiosk", None)
    Key.objects.update(created=meeting.opens)
    for each in (meeting, following):
        cover(each.pk, Key.objects.get().pk, each.opens, each.ends, ended=True)
    at_kiosk(gallery, alan, meeting.starts), at_kiosk(gallery, ada, following.opens + MINUTE)
    assert [register(each) for each in (meeting, following)] == [
        {"Alan": "present", "Ada": "absent"},
        {"Alan": "absent", "Ada": "present"},
    ]
    assert (phase(meeting), phase(following)) == ("closed", "closed")
    future = slot(gallery, date(2099, 1, 1)).meetings.get()
    gallery.meetings.filter(pk=future.pk).update(opens=timezone.now())
    owner.post(f"/meetings/{future.pk}/state/", {"close": ""})
    assert register(future) == {}


def test_a_mark_that_is_cleared_again_makes_nobody_absent(meeting, ada, alan, owner):
    for status in ("present", ""):
        owner.post(meeting.get_absolute_url(), {"person": ada.pk, "status": status})
    assert register(meeting) == {}


def test_an_earlier_last_day_takes_away_the_absences_after_it(meeting, ada, alan):
    see(meeting, ada, 0)
    membership = alan.memberships.get()
    membership.until = date(2025, 3, 1)
    memberships.save_period(membership, None)
    assert register(meeting) == {"Ada": "present"}


def test_a_correction_falls_back_on_a_kiosk_check_in_and_mends_last_seen(meeting, ada, owner):
    for minutes in (0, 3, 50):
        at_kiosk(meeting.gallery, ada, meeting.starts + minutes * MINUTE)
    last, real, first = Sighting.objects.all()
    for wrong in (last, first):
        corrections.correct(Sighting.objects.get(pk=wrong.pk), None, owner.user)
    mark = meeting.marks.get()
    assert (mark.status, mark.source, mark.first_seen, mark.last_seen) == ("present", "kiosk", real.at, real.at)


def test_history_pages_skip_no_face_of_a_crowded_frame(meeting, owner):
    camera = see(meeting, None, 0).camera
    Sighting.objects.bulk_create(Sighting(gallery=camera.gallery, camera=camera, at=meeting.starts) for _ in range(55))
    first = owner.get("/history/").context
    assert len({*first["sightings"], *owner.get(f"/history/?before={first['older']}").context["sightings"]}) == 56


def test_wrong_person_moves_the_mark_and_falls_back_on_a_later_sighting(meeting, ada, alan, owner):
    mistake, _ = see(meeting, ada, 0), see(meeting, ada, 30)
    corrections.correct(mistake, alan, owner.user)
    assert register(meeting) == {"Ada": "late", "Alan": "present"}
    corrections.correct(mistake, None, owner.user)
    assert register(meeting) == {"Ada": "late", "Alan": "absent"}
    assert not Snapshot.objects.filter(sighting=mistake).exists()


def test_an_unknown_face_is_kept_only_by_choice_and_can_become_a_members_photo(gallery, meeting, ada, owner):
    see(meeting, None, 0)
    assert not Snapshot.objects.exists()
    meeting.gallery.keep_unknown_faces = True
    trained(gallery)
    page, correction = f"/sightings/{see(meeting, None, 1).pk}/", {"person": ada.pk, "add_to_photos": "on"}
    assert "not allowed learning" in owner.post(page, correction).text
    assert (register(meeting), ada.photos.count()) == ({}, 5)
    learning.answer(ada, owner.user, allowed=True)
    owner.post(page, correction)
    assert (register(meeting), model_in_use(trained(gallery)).photo_count) == ({"Ada": "present"}, 6)
    learning.answer(ada, owner.user, allowed=False)
    assert ada.photos.count() == 5


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("", 3),
        ("person=ada", 2),
        ("person=1912", 0),
        ("result=unknown", 1),
        ("until=2025-03-23", 0),
        ("since=2025-03-24", 3),
    ],
)
def test_history_filters(meeting, ada, alan, owner, query, count):
    see(meeting, ada, 0), see(meeting, ada, 1), see(meeting, None, 2)
    assert len(owner.get(f"/history/?gallery=physics&{query}").context["sightings"]) == count


def test_a_photo_of_a_hall_with_a_hundred_faces_proposes_its_members(gallery, meeting, ada, alan, owner):
    seats = [(1, 1), (2, 1), *((3 + n % 38, 1 + n // 38) for n in range(98))]
    small = [np.pad(faces.head(*seat)[::3, ::3], ((60, 60), (110, 110), (0, 0))) for seat in seats]
    hall = io.BytesIO(to_jpeg(np.vstack([np.hstack(small[row : row + 10]) for row in range(0, 100, 10)])))
    trained(gallery)
    page = owner.post(f"/meetings/{meeting.pk}/room/", {"photos": hall}).context
    assert [proposal.member.name for proposal, _, _ in page["named"]] == ["Ada Lovelace", "Alan Turing"]
    assert (len(page["unknown"]), register(meeting)) == (98, {})
    owner.post(f"/meetings/{meeting.pk}/room/", {"apply": "", "person": ada.pk})
    assert register(meeting) == {"Ada": "present", "Alan": "absent"}


def test_reports_count_rightly_and_names_stay_text(gallery, owner):
    formula, markup = add_person(gallery, "=1+1", code="007"), add_person(gallery, "<b>Bold", code="008")
    for each, status in zip(
        slot(gallery, last=date(2025, 3, 27), weekdays=range(7)).meetings.all(), Status.values, strict=True
    ):
        decisions.decide(each, [formula.pk], status, owner.user)
        decisions.decide(each, [markup.pk], "present", owner.user)
    assert "<b>Bold" not in owner.get("/galleries/physics/reports/").text
    [(person, tally, *_)] = owner.get("/galleries/physics/reports/?below=75").context["rows"]
    assert (person, tally.rate) == (formula, 66.6)
    sheet = openpyxl.load_workbook(io.BytesIO(owner.get("/galleries/physics/marks.xlsx").content)).active
    cells = {(row[3].value, row[4].value, row[4].data_type) for row in list(sheet.rows)[1:]}
    assert (sheet.max_row, cells) == (9, {("007", "=1+1", "s"), ("008", "<b>Bold", "s")})


def test_take_attendance_needs_no_timetable_and_joins_an_open_meeting(gallery, ada, owner):
    first, second = (owner.post("/galleries/physics/take-attendance/").url for _ in range(2))
    assert first == second
    see(gallery.meetings.get(), ada, 50)
    assert Mark.objects.get().status == "present"


def test_no_page_asks_more_queries_as_the_gallery_grows(gallery, meeting, ada, administrator):
    pages = ["", "people/", "meetings/", "reports/", "reports/hours/", f"reports/people/{ada.pk}/", "invite/"]
    pages += [
        "groups/",
        "timetable/",
        "devices/",
        "reports/in/",
        "reports/warnings/",
        "reports/timesheet/?month=2025-04",
    ]
    pages = [f"/galleries/physics/{page}" for page in pages] + ["/", "/history/", "/admin/people/person/"]
    pages += [f"/meetings/{meeting.pk}/{page}" for page in ("", "changes/", "arrivals/")]

    def queries():
        counts = {}
        for page in pages:
            with CaptureQueriesContext(connection) as captured:
                assert administrator.get(page).status_code == 200
            counts[page] = len(captured)
        return counts

    see(meeting, ada, 0)
    few = queries()
    people = [add_person(gallery, f"Person {number}").pk for number in range(10)]
    for each in [meeting, *slot(gallery, date(2025, 4, 1), date(2025, 4, 5), weekdays=range(7)).meetings.all()]:
        see(each, ada, 1)
        decisions.decide(each, people, "present", administrator.user)
    assert queries() == few
    assert few.pop("/") <= 19  # It counts seven kinds of things that wait.
    assert max(few.values()) <= 16
