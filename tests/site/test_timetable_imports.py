import io
from datetime import date, time

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from faceweb.accounts.models import Role
from faceweb.core.errors import RefusedError
from faceweb.devices.models import Room
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from faceweb.schedule import meetings, timetable
from faceweb.schedule.importing import values
from faceweb.schedule.importing.files import read_timetable
from faceweb.schedule.importing.plan import Plan
from faceweb.schedule.models import DaysOff, Meeting
from faceweb.schedule.timetable import Outcome
from tests.conftest import account, signed_in
from tests.site.records import LONDON, MONDAY, Clock, consenting, moment, on_camera, register, slot

ZONE = "TZID=GMT Standard Time"
HEADER = "Course,Title,Weekdays,Start,End,First day,Last day,Room,Groups\n"


@pytest.fixture
def clock(db, time_machine):
    return Clock(time_machine)


@pytest.fixture
def gallery(clock):
    return Gallery.objects.create(name="Physics", time_zone="Europe/London")


@pytest.fixture
def administrator(clock):
    return signed_in(account("administrator", Role.ADMINISTRATOR))


def event(*more, uid="a", title="Lecture", day="20250324", hour=9, zone=f";{ZONE}"):
    times = [f"DTSTART{zone}:{day}T{hour:02}0000", f"DTEND{zone}:{day}T{hour + 1:02}0000"]
    return ["BEGIN:VEVENT", f"UID:{uid}", f"SUMMARY:{title}", *times, *more, "END:VEVENT"]


def weekly(*more, count=3, **options):
    return event(f"RRULE:FREQ=WEEKLY;COUNT={count}", *more, **options)


def calendar(*parts):
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *(line for part in parts for line in part), "END:VCALENDAR"])


def read(text, **options):
    return read_timetable(io.BytesIO(text if isinstance(text, bytes) else text.encode()), **options)


def load(gallery, text, **options):
    return Plan(read(text), None, gallery).carry_out(**options)


def starts(gallery):
    return [f"{each.starts.astimezone(LONDON):%d %b %H:%M}" for each in gallery.meetings.not_cancelled()]


def upload(client, address, text, **answers):
    return client.post(address, {"file": SimpleUploadedFile("timetable", text.encode()), **answers}, follow=True)


def test_an_outlook_calendar_keeps_its_zone_exceptions_and_rooms(gallery):
    text = calendar(
        event("RRULE:FREQ=WEEKLY;INTERVAL=2;COUNT=5", f"EXDATE;{ZONE}:20250421T090000", "LOCATION:Hall 1"),
        event(
            f"RECURRENCE-ID;{ZONE}:20250505T090000", "LOCATION:Microsoft Teams Meeting; Lab", day="20250506", hour=14
        ),
        event(f"RECURRENCE-ID;{ZONE}:20250519T090000", "STATUS:CANCELLED", day="20250519"),
        event(uid="b", title="Canceled: Visit"),
        ["BEGIN:VEVENT", "UID:c", "SUMMARY:Open day", "DTSTART;VALUE=DATE:20250325", "END:VEVENT"],
    )
    load(gallery, text)
    assert starts(gallery) == ["24 Mar 09:00", "07 Apr 09:00", "06 May 14:00"]
    assert [each.room.name for each in gallery.meetings.all()] == ["Hall 1", "Hall 1", "Lab"]
    assert read(text).notes == ["Left out, because they last all day or longer: Open day."]
    assert load(gallery, text) == Outcome()


def test_floating_times_follow_the_gallerys_zone_and_utc_times_do_not(gallery):
    in_utc = ["BEGIN:VEVENT", "UID:b", "DTSTART:20250408T090000Z", "DURATION:PT1H", "END:VEVENT"]
    load(gallery, calendar(event(day="20250407", zone=""), in_utc))
    assert starts(gallery) == ["07 Apr 09:00", "08 Apr 10:00"]
    gallery.time_zone = "Europe/Berlin"
    save_gallery(gallery, None)
    assert starts(gallery) == ["07 Apr 08:00", "08 Apr 10:00"]


def test_one_files_own_zone_does_not_leak_into_the_next(clock):
    def hour_in_utc(offset):
        rule = ["DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"]
        rule.append("RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10")
        zone = ["BEGIN:VTIMEZONE", "TZID:Customized", "BEGIN:STANDARD", *rule, "END:STANDARD", "END:VTIMEZONE"]
        return read(calendar(zone, event(zone=";TZID=Customized"))).events[0].occurrences[0].start.hour

    assert [hour_in_utc("+0100"), hour_in_utc("-0500")] == [8, 14]


def test_an_endless_rule_is_followed_for_a_year(clock):
    contents = read(calendar(event("RRULE:FREQ=WEEKLY")))
    assert contents.size == 53
    assert "without end" in contents.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (calendar(event("RRULE:FREQ=SECONDLY")), "more often"),
        (calendar(event("RRULE:FREQ=DAILY;INTERVAL=0")), "Lecture"),
        (calendar(event("RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30")), "no days"),
        (calendar(event("RRULE:FREQ=DAILY;INTERVAL=7;BYDAY=TU")), "no days"),
        (calendar(event("RRULE:FREQ=DAILY", day="00020101")), "too long"),
        (calendar(event(zone=";TZID=Nowhere")), "unknown"),
        (calendar(event("EXDATE:soon")), "damaged"),
        (calendar(event())[:-30], "cut short|damaged"),
        (calendar(event(title="Café")).encode("cp1252"), "UTF-8"),
        (calendar(), "no meetings"),
        ("id,name\n1,Ada", "No header"),
        (HEADER + "Physics,A,Mon,11:00,1:00,2025-03-24,2025-04-07", "Line 2: It ends at 1:00"),
        (HEADER + "Physics,A,Mon,9:00,10:00,2025-03-24,", "a last day"),
        (HEADER + "Physics,A,1,9:00,10:00,2025-03-24,2025-04-07", "weekdays"),
        ("Date,Day,Time\n2025-03-24,Tue,9-10", "Monday, 24 March"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_or_costly_file_is_refused_with_its_cause(clock, text, cause):
    with pytest.raises(RefusedError, match=cause):
        read(text)


@pytest.mark.parametrize("uid", ["a", "made anew"])
def test_a_second_import_updates_and_loses_nothing(gallery, clock, administrator, uid):
    ada, _ = consenting("Ada", gallery), consenting("Alan", gallery)
    load(gallery, calendar(weekly(count=5)))
    held, cancelled, edited, _, _ = gallery.meetings.all()
    on_camera(held, ada, clock.set(moment(9)))
    clock.set(moment(9, day=date(2025, 3, 25)))
    meetings.set_cancelled(cancelled, True, administrator.user)
    meetings.edit(edited, {"title": "Test"}, [], administrator.user)

    assert load(gallery, calendar(weekly(count=4, hour=11, uid=uid))) == Outcome(changed=2, removed=1, kept=2)
    assert starts(gallery) == ["24 Mar 09:00", "07 Apr 09:00", "14 Apr 11:00"]
    assert register(held) == {"Ada": "present", "Alan": "absent"}
    assert Meeting.objects.get(pk=cancelled.pk).cancelled_by_hand

    administrator.post(f"/galleries/physics/timetable/series/{gallery.series.get().pk}/", {"remove": ""})
    assert starts(gallery) == ["24 Mar 09:00"]
    load(gallery, calendar(weekly(count=4, hour=11, uid=uid)))
    assert gallery.meetings.count() == 4


def test_a_moved_meeting_is_the_same_one_and_leaves_its_day_off(gallery):
    timetable.add_days_off(DaysOff(gallery=gallery, first_day=MONDAY, last_day=MONDAY, reason="Snow"), None)
    load(gallery, calendar(weekly()))
    first = gallery.meetings.first()
    assert first.on_day_off
    only_the_change = event(f"RECURRENCE-ID;{ZONE}:20250324T090000", day="20250326")
    assert load(gallery, calendar(only_the_change)) == Outcome(changed=1)
    assert starts(gallery) == ["26 Mar 09:00", "31 Mar 09:00", "07 Apr 09:00"]
    days = DaysOff(gallery=gallery, first_day=date(2025, 3, 26), last_day=date(2025, 3, 26), reason="Snow")
    assert timetable.add_days_off(days, None) == 1


def test_other_files_and_typed_lines_are_left_alone_unless_asked(gallery):
    slot(gallery)
    load(gallery, calendar(weekly()))
    assert gallery.meetings.count() == 3
    thursdays = calendar(weekly(uid="b", day="20250327"))
    assert load(gallery, thursdays) == Outcome(added=3)
    assert load(gallery, thursdays, replace=True) == Outcome(removed=2)


def test_what_staff_set_for_a_series_outlasts_imports_and_renaming(gallery, administrator):
    load(gallery, calendar(weekly()))
    lab, room = gallery.groups.create(name="Lab A"), Room.objects.create(name="Lab")
    form = {"opens_early": 5, "late_after": 0, "groups": [lab.pk], "room": room.pk}
    administrator.post(f"/galleries/physics/timetable/series/{gallery.series.get().pk}/", form)
    assert load(gallery, calendar(weekly())) == Outcome()
    load(gallery, calendar(weekly(title="Practical", count=4)))
    found = {
        (each.title, each.groups.get(), each.room, each.late_after == each.starts) for each in gallery.meetings.all()
    }
    assert found == {("Practical", lab, room, True)}
    assert "Practical" in administrator.get("/galleries/physics/timetable/").text


def test_a_changed_table_replaces_its_rows_and_not_another_terms(gallery):
    load(gallery, HEADER + "Physics,Lecture,Mon,9:00,10:00,2025-03-24,2025-04-14")
    load(gallery, HEADER + "Physics,Lecture,Mon,9:00,10:00,2025-09-01,2025-09-08")
    load(gallery, HEADER + "Physics,Lecture,Tue,9:00,10:00,2025-03-25,2025-04-01")
    assert starts(gallery) == ["25 Mar 09:00", "01 Apr 09:00", "01 Sep 09:00", "08 Sep 09:00"]


def test_one_table_sets_up_many_galleries_with_rooms_and_groups(gallery, administrator):
    text = (
        HEADER
        + "physics,Lab,MW,2pm,4pm,24/03/2025,02/04/2025,Hall 1,A\nBiology,,Fri,9,10,28/03/2025,28/03/2025,hall 1,"
    )
    page = upload(administrator, "/timetables/import/", text)
    address = page.request["PATH_INFO"]
    assert "Left out: Biology" in page.text
    answers = {page.context["courses"][0].field: "new"}
    administrator.post(address, answers)
    assert not Meeting.objects.exists()
    administrator.post(address, answers)
    assert starts(gallery) == ["24 Mar 14:00", "26 Mar 14:00", "31 Mar 14:00", "02 Apr 14:00"]
    assert gallery.meetings.first().groups.get().name == "A"
    assert Gallery.objects.get(name="Biology").meetings.get().room == Room.objects.get()


def test_staff_reach_only_their_galleries_and_make_no_rooms(gallery):
    other, lecturer = Gallery.objects.create(name="Chemistry"), signed_in(account("lecturer", Role.STAFF))
    gallery.staff.add(lecturer.user)
    text = calendar(event("LOCATION:Hall 9", title="Physics lecture"), event(uid="b", title="Chemistry lab"))
    page = upload(lecturer, "/timetables/import/", text)
    assert "no such room: Hall 9" in page.text
    lecturer.post(page.request["PATH_INFO"], {page.context["courses"][1].field: other.pk})
    lecturer.post(page.request["PATH_INFO"])
    assert [(each.gallery, each.room) for each in Meeting.objects.all()] == [(gallery, None)]
    assert not Room.objects.exists()


@pytest.mark.parametrize(
    "text", ["Date,Time\n01/04/2025,9.30-11", "Date,Start,End,Room\n01/04/2025,9:00,10:00,2.14.03"]
)
def test_a_time_or_a_room_never_decides_the_order_of_day_and_month(gallery, administrator, text):
    assert "In this file, 01/02 is" in upload(administrator, "/galleries/physics/timetable/import/", text).text


def test_an_ambiguous_date_is_asked_about(gallery, administrator, tmp_path):
    text = "Date,Start,End\n01/04/2025,9:00,10:00"
    assert "In this file, 01/02 is" in upload(administrator, "/galleries/physics/timetable/import/", text).text
    page = upload(administrator, "/galleries/physics/timetable/import/", text, date_order="day-first")
    assert "1 Apr 2025" in page.text
    (tmp_path / "dates.csv").write_text(text)
    with pytest.raises(CommandError, match=r"Line 2.*--dates day-first"):
        call_command("import_timetable", tmp_path / "dates.csv", gallery="Physics")


def test_the_command_reads_a_workbook(transactional_db, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Spring"], ["Activity", "Date", "From", "To"], ["Night", MONDAY, time(22), time(6)]):
        book.active.append(row)
    book.save(tmp_path / "shifts.xlsx")
    for _ in range(2):
        call_command("import_timetable", tmp_path / "shifts.xlsx", gallery="Warehouse")
    shift = Meeting.objects.get(gallery__name="Warehouse", title="Night", day=MONDAY)
    assert (shift.ends - shift.starts).seconds == 8 * 3600


def test_days_and_times_are_read_as_people_write_them():
    for text in ("Tue, Thu", "TTh", "TR", "tues. & thurs.", "Tuesdays and Thursdays", "Di/Do"):
        assert values.read_weekdays(text) == {1, 3}
    assert values.read_weekdays("Sat to Mon") == {5, 6, 0}
    for text in ("14:30", "2:30 PM", "2.30p.m.", "1430", "14h30", "14:30:00", "1899-12-30T14:30:00"):
        assert values.read_time(text) == time(14, 30)
    for text in ("2025-03-24", "24.3.25", "3/24/2025", "Mon, 24th March 2025", "Mar 24, 2025", "24-Mar-25", "20250324"):
        assert values.read_date(text, None) == MONDAY
    assert [values.split_times(text) for text in ("1-2pm", "11 to 1pm")] == [("1pm", "2pm"), ("11", "1pm")]
